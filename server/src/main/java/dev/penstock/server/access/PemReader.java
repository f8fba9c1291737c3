package dev.penstock.server.access;

import static dev.penstock.spi.ErrorCode.INVALID_CONFIG_PARAMETER;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.penstock.PenstockException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Reads certificates and keys. One file may hold both. */
final class PemReader {
    private static final int LARGEST_FILE_BYTES = 4 << 20;
    private static final Pattern BLOCK = Pattern.compile("-----BEGIN ([A-Z0-9 ]+)-----(.*?)-----END ", Pattern.DOTALL);
    private static final Map<String, String> SIGNATURES =
            Map.of("RSA", "SHA256withRSA", "EC", "SHA256withECDSA", "EdDSA", "EdDSA");

    private PemReader() {}

    /** At least one. */
    static List<Certificate> certificates(Path file) throws IOException {
        List<Certificate> certificates = new ArrayList<>();
        try {
            CertificateFactory factory = CertificateFactory.getInstance("X.509");
            for (MatchResult block : blocks(file, "CERTIFICATE")) {
                certificates.add(factory.generateCertificate(new ByteArrayInputStream(content(block))));
            }
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw invalid(file, "holds a damaged certificate: " + e.getMessage());
        }
        return certificates;
    }

    /**
     * Reads the private key and checks that it matches the certificate's public key. With the wrong key every TLS
     * handshake would fail without naming the cause.
     */
    static PrivateKey privateKey(Path file, PublicKey certified) throws IOException {
        MatchResult block = blocks(file, "PRIVATE KEY").get(0);
        if (!block.group(1).equals("PRIVATE KEY")) {
            throw invalid(
                    file,
                    "holds a key of the form %s. Convert it to plain PKCS#8 with `openssl pkcs8 -topk8 -nocrypt`"
                            .formatted(block.group(1)));
        }
        String algorithm = SIGNATURES.get(certified.getAlgorithm());
        if (algorithm == null) {
            throw PenstockException.unsupported("A certificate with a key of type " + certified.getAlgorithm());
        }
        String mismatch = "does not hold the key of the first certificate";
        try {
            PrivateKey key = KeyFactory.getInstance(certified.getAlgorithm())
                    .generatePrivate(new PKCS8EncodedKeySpec(content(block)));
            Signature signature = Signature.getInstance(algorithm);
            signature.initSign(key);
            signature.update(certified.getEncoded());
            byte[] signed = signature.sign();
            signature.initVerify(certified);
            signature.update(certified.getEncoded());
            if (!signature.verify(signed)) {
                throw invalid(file, mismatch);
            }
            return key;
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw invalid(file, mismatch);
        }
    }

    private static List<MatchResult> blocks(Path file, String kind) throws IOException {
        if (Files.isDirectory(file)) {
            throw invalid(file, "is a directory, not a PEM file");
        }
        try (InputStream input = Files.newInputStream(file)) {
            byte[] bytes = input.readNBytes(LARGEST_FILE_BYTES);
            if (input.read() >= 0) {
                throw invalid(file, "is larger than the 4 MiB that a PEM file may have");
            }
            List<MatchResult> blocks = BLOCK.matcher(new String(bytes, ISO_8859_1))
                    .results()
                    .filter(block -> block.group(1).endsWith(kind))
                    .toList();
            if (blocks.isEmpty()) {
                throw invalid(file, "must be a PEM file with a line -----BEGIN " + kind + "-----");
            }
            return blocks;
        }
    }

    private static byte[] content(MatchResult block) {
        return Base64.getMimeDecoder().decode(block.group(2));
    }

    private static PenstockException invalid(Path file, String problem) {
        return new PenstockException(INVALID_CONFIG_PARAMETER, file + " " + problem);
    }
}
