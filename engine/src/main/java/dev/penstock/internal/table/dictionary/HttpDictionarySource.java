package dev.penstock.internal.table.dictionary;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.setting.MemoryBudget;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.format.schema.BoundedHttp;
import dev.penstock.internal.format.schema.HttpAddress;
import dev.penstock.internal.sql.print.SecretMasking;
import dev.penstock.internal.sql.syntax.DictionaryClause;
import dev.penstock.spi.ErrorCode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.zip.GZIPInputStream;

/** {@code SOURCE(HTTP(...))}: the answer to one GET. No error quotes the URL's credentials or query, or a header's value. */
record HttpDictionarySource(DictionaryClause source) {
    void check() {
        source.requireOnly("URL", "FORMAT", "CREDENTIALS", "HEADERS");
        request();
    }

    /** The URL without what may be secret in it. */
    String location() {
        return address().location();
    }

    InputStream open(BoundedHttp http, QueryJob job) throws IOException {
        if (!source.mapValues((name, value) -> value.replace(SecretMasking.HIDDEN, ""))
                .equals(source)) {
            throw new PenstockException(
                    ErrorCode.BAD_ARGUMENTS,
                    "Its source lacks a secret, as it does after a RESTORE. Give the secret with CREATE OR REPLACE DICTIONARY");
        }
        HttpResponse<byte[]> response = http.send(request(), "source " + location(), job::requireNotCancelled);
        if (response.statusCode() != HttpURLConnection.HTTP_OK) {
            throw new PenstockException(
                    ErrorCode.RECEIVED_ERROR_FROM_REMOTE_IO_SERVER,
                    "The source " + location() + " answered with status " + response.statusCode()
                            + (response.headers().firstValue("Location").isPresent()
                                    ? ". Redirects are not followed"
                                    : ""));
        }
        InputStream body = new ByteArrayInputStream(response.body());
        boolean isCompressed = location().endsWith(".gz")
                || response.headers().allValues("Content-Encoding").contains("gzip");
        if (!isCompressed) {
            return body;
        }
        int limitBytes = (int) MemoryBudget.DICTIONARY_DOWNLOAD.bytes();
        try (InputStream unpacking = new GZIPInputStream(body)) {
            byte[] unpacked = unpacking.readNBytes(limitBytes);
            if (unpacking.read() >= 0) {
                throw new IOException(
                        "Decompressed, the answer is larger than the limit of " + (limitBytes >> 20) + " MiB");
            }
            return new ByteArrayInputStream(unpacked);
        }
    }

    private HttpRequest request() {
        HttpRequest.Builder request = address().request();
        source.find("CREDENTIALS").ifPresent(credentials -> {
            credentials.requireOnly("USER", "PASSWORD");
            HttpAddress.authorize(
                    request,
                    credentials.require("USER") + ":"
                            + credentials.get("PASSWORD").orElse(""));
        });
        source.find("HEADERS").ifPresent(headers -> {
            headers.requireOnly("HEADER");
            headers.parameters().forEach(header -> add(header, request));
        });
        return request.build();
    }

    private static void add(DictionaryClause header, HttpRequest.Builder request) {
        header.requireOnly("NAME", "VALUE");
        HttpAddress.addHeader(request, header.require("NAME"), header.require("VALUE"));
    }

    /** An {@code @} after the host may end a password that has a slash, which SHOW CREATE would not hide. */
    private HttpAddress address() {
        HttpAddress address = new HttpAddress(source.require("URL"));
        if (address.location().contains("@")) {
            throw HttpAddress.malformed();
        }
        return address;
    }
}
