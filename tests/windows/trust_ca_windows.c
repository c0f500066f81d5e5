/* trust_ca FILE.der: makes it one of the system's CAs, as an administrator would. */
#include <stdio.h>

#ifdef _WIN32
#include <windows.h>

#include <wincrypt.h>

int main(int argc, char **argv) {
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!file) return 2;
    BYTE der[4096];
    DWORD size_bytes = (DWORD)fread(der, 1, sizeof der, file);
    fclose(file);
    HCERTSTORE roots =
        CertOpenStore(CERT_STORE_PROV_SYSTEM_A, 0, 0, CERT_SYSTEM_STORE_LOCAL_MACHINE, "Root");
    return !(roots &&
             CertAddEncodedCertificateToStore(roots, X509_ASN_ENCODING, der, size_bytes,
                                              CERT_STORE_ADD_REPLACE_EXISTING, NULL) &&
             CertCloseStore(roots, 0));
}
#endif
