#include "gateway/rules/origins.h"
#include "gateway/rules/proxies.h"
#include "gateway/rules/quotas.h"

#include <criterion/criterion.h>

static Ip ip(const char *text) {
    Ip parsed;
    cr_assert(ip_parse(text, &parsed), "%s", text);
    return parsed;
}

Test(origins, a_lookalike_is_not_allowed) {
    const char *listed = "https://a.example, capacitor://app";
    const char *const allowed[] = {"",
                                   "https://GAME.example",
                                   "http://game.example",
                                   "http://[::1]:3000",
                                   "http://127.0.0.2",
                                   "https://a.example",
                                   "capacitor://app"};
    const char *const refused[] = {"null",
                                   "game.example",
                                   "https://",
                                   "https://game.example:8443",
                                   "https://game.example.b.example",
                                   "http://localhost.b.example",
                                   "http://127.0.0.1.b.example",
                                   "http://localhost:1@b.example",
                                   "http://a.example",
                                   "https://a.exampl",
                                   "https://a.example,https://b.example"};
    for (size_t i = 0; i < COUNT_OF(allowed); i++)
        cr_expect(origins_allow(listed, allowed[i], "game.example"), "%s", allowed[i]);
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        cr_expect_not(origins_allow(listed, refused[i], "game.example"), "%s", refused[i]);
        cr_expect(origins_allow("*", refused[i], "game.example"));
    }
    cr_expect_not(origins_allow(NULL, "https://", ""));
}

Test(origins, an_entry_that_could_never_match_is_a_mistake) {
    const char *const wrong[] = {"", "a.example", "https://a.example/", "https://*.example",
                                 "null,"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        cr_expect_not(origins_check(wrong[i], &(Failure){0}), "%s", wrong[i]);
    cr_expect(origins_check("null, *, http://[::1]:80", &(Failure){0}));
}

Test(proxies, networks_end_at_their_last_bit) {
    Proxies proxies;
    cr_assert(proxies_parse("172.16.0.0/12, 192.0.2.7, fc00::/7", &proxies, &(Failure){0}));
    const char *const inside[] = {"172.31.255.255", "::ffff:172.16.0.0", "192.0.2.7", "fdff::1"};
    const char *const outside[] = {"172.32.0.0", "172.15.255.255", "192.0.2.6", "fe00::"};
    for (size_t i = 0; i < COUNT_OF(inside); i++) {
        cr_expect(proxies_include(&proxies, ip(inside[i])), "%s", inside[i]);
        cr_expect_not(proxies_include(&proxies, ip(outside[i])), "%s", outside[i]);
    }
    const char *const wrong[] = {"", "nginx", "10.0.0.0/", "10.0.0.0/33", "10.0.0.0/-1", "::/129"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        cr_expect_not(proxies_parse(wrong[i], &proxies, &(Failure){0}), "%s", wrong[i]);
}

Test(proxies, the_client_is_the_rightmost_stranger) {
    const struct {
        const char *peer, *header, *client;
    } cases[] = {
        {"192.0.2.1", "192.0.2.2", "192.0.2.1"},
        {"10.0.0.1", "", "10.0.0.1"},
        {"10.0.0.1", "192.0.2.9, 192.0.2.2", "192.0.2.2"},
        {"10.0.0.1", "junk,\t2001:db8::1 ,10.0.0.2", "2001:db8::1"},
        {"10.0.0.1", "10.0.0.3,10.0.0.2", "10.0.0.3"},
        {"10.0.0.1", "192.0.2.9, unknown, 10.0.0.2", "10.0.0.2"},
        {"10.0.0.1", "192.0.2.9,,10.0.0.2", "10.0.0.2"},
        {"10.0.0.1", "192.0.2.9,", "10.0.0.1"},
        {"10.0.0.1", "192.0.2.9:4711, 10.0.0.2:80", "192.0.2.9"},
        {"10.0.0.1", "[2001:db8::1]:4711", "2001:db8::1"},
        {"10.0.0.1", "[2001:db8::1]", "2001:db8::1"},
        {"10.0.0.1", "192.0.2.9:http", "10.0.0.1"},
        {"10.0.0.1", "[2001:db8::1]x", "10.0.0.1"},
    };
    Proxies proxies;
    cr_assert(proxies_parse("10.0.0.0/8", &proxies, &(Failure){0}));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Ip client = proxies_find_client(&proxies, ip(cases[i].peer), cases[i].header);
        cr_expect(ip_equal(client, ip(cases[i].client)), "%s", cases[i].header);
    }
}

Test(nearby, only_private_networks_and_our_own_link_are) {
    const char *const near[] = {"127.0.0.2",   "::1",         "10.1.2.3",   "172.31.0.1",
                                "192.168.1.9", "169.254.0.1", "100.64.0.1", "fd00::1",
                                "fe80::1",     "2001:db8::2"};
    const char *const far[] = {"192.0.2.1", "172.32.0.1", "100.128.0.1", "2001:db8:0:1::1"};
    for (size_t i = 0; i < COUNT_OF(near); i++)
        cr_expect(ip_is_nearby(ip(near[i]), ip("2001:db8::1")), "%s", near[i]);
    for (size_t i = 0; i < COUNT_OF(far); i++)
        cr_expect_not(ip_is_nearby(ip(far[i]), ip("2001:db8::1")), "%s", far[i]);
    cr_expect_not(ip_is_nearby(ip("192.0.2.1"), ip("192.0.2.2")));
}

Test(quotas, an_ipv6_subscriber_has_one_quota) {
    Quotas quotas = quotas_create(&(QuotaOptions){.browsers_max = 1});
    Claim first, other;
    cr_assert_eq(quotas_claim_browser(&quotas, ip("2001:db8::1"), &first, 0), REFUSAL_NONE);
    cr_expect_eq(quotas_claim_browser(&quotas, ip("2001:db8::2"), &other, 0), REFUSAL_BROWSERS);
    cr_expect_eq(quotas_claim_browser(&quotas, ip("2001:db8:0:1::1"), &other, 0), REFUSAL_NONE);
    claim_release(&first);
    cr_expect_eq(quotas_claim_browser(&quotas, ip("2001:db8::2"), &other, 0), REFUSAL_NONE);
    quotas_free(&quotas);
}

Test(quotas, closing_at_once_does_not_get_around_the_rate) {
    Quotas quotas = quotas_create(&(QuotaOptions){.browsers_max = 64});
    Ip busy = ip("192.0.2.1");
    Claim claim;
    const int expected[] = {1024, 64, 64};
    for (size_t second = 0; second < COUNT_OF(expected); second++) {
        int admitted = 0;
        for (; !quotas_claim_socket(&quotas, busy, &claim, SECONDS(second)); admitted++)
            claim_release(&claim);
        cr_expect_eq(admitted, expected[second]);
    }
    quotas_free(&quotas);
}
