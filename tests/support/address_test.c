#include "support/address.h"
#include "tests/helpers/check.h"

static const char *resolved(const char *text) {
    HostPort name;
    Address address;
    Failure failure;
    if (!host_port_parse(text, &name, &failure)) return formatted("%s", failure.text);
    if (!address_resolve_at_once(&name, &address)) return "needs a look-up";
    return formatted("%s", address_text(address).text);
}

Test(address, either_half_may_be_left_out) {
    assert_text(resolved("192.0.2.1:65535"), "192.0.2.1:65535");
    assert_text(resolved("LocalHost"), "127.0.0.1:48888");
    assert_text(resolved(":0"), "127.0.0.1:0");
    assert_text(resolved("game.invalid:1"), "needs a look-up");
}

Test(address, a_mistake_is_named) {
    assert_text(resolved("48888"), "'48888' is not HOST:PORT");
    assert_text(resolved("ws://host:1"), "'ws://host:1' is not HOST:PORT");
    assert_contains(resolved("[::1]:80"), "IPv4");
    assert_contains(resolved("host:65536"), "from 0 to 65535");
    assert_contains(resolved("host:-1"), "from 0 to 65535");
    assert_contains(resolved("host:"), "from 0 to 65535");
    assert_contains(resolved(repeated("h", 256)), "'hhh");
}
