package dev.penstock.internal.table.dictionary;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.setting.MemoryBudget;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.format.schema.BoundedHttp;
import dev.penstock.internal.sql.print.SecretMasking;
import dev.penstock.internal.sql.syntax.DictionaryClause;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLDecoder;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;

/** {@code SOURCE(HTTP(...))}: the answer to one GET. No error quotes the URL's credentials or query, or a header's value. */
record HttpSource(DictionaryClause source) {
    private static final Pattern URL = Pattern.compile("(?is)(https?://)(?:([^/?#]*)@)?([^@?#]+)(\\?[^#]*)?");

    void check() {
        source.requireOnly("URL", "FORMAT", "CREDENTIALS", "HEADERS");
        request();
    }

    /** The URL without what may be secret in it. */
    String location() {
        Matcher url = url();
        return url.group(1) + url.group(3);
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
        Matcher url = url();
        HttpRequest.Builder request;
        try {
            request = HttpRequest.newBuilder(URI.create(location() + Objects.requireNonNullElse(url.group(4), "")));
            if (url.group(2) != null) {
                String pair = URLDecoder.decode(url.group(2).replace("+", "%2B"), StandardCharsets.UTF_8);
                authorize(request, url.group(2).contains(":") ? pair : pair + ":");
            }
        } catch (IllegalArgumentException e) {
            // The cause quotes the text.
            throw malformed();
        }
        source.find("CREDENTIALS").ifPresent(credentials -> {
            credentials.requireOnly("USER", "PASSWORD");
            authorize(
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

    private static void authorize(HttpRequest.Builder request, String userAndPassword) {
        request.setHeader(
                "Authorization",
                "Basic " + Base64.getEncoder().encodeToString(userAndPassword.getBytes(StandardCharsets.UTF_8)));
    }

    private static void add(DictionaryClause header, HttpRequest.Builder request) {
        header.requireOnly("NAME", "VALUE");
        try {
            request.header(header.require("NAME"), header.require("VALUE"));
        } catch (IllegalArgumentException e) {
            throw new PenstockException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The header " + SqlQuoting.string(header.require("NAME"))
                            + " cannot be sent: its name is reserved, or it has a character that HTTP forbids");
        }
    }

    private Matcher url() {
        Matcher url = URL.matcher(source.require("URL"));
        if (!url.matches()) {
            throw malformed();
        }
        return url;
    }

    private static PenstockException malformed() {
        return new PenstockException(
                ErrorCode.BAD_ARGUMENTS,
                "The URL of a dictionary must have the form http[s]://[user:password@]host[:port][/path][?query]."
                        + " The host can have no underscore. Escape other characters, such as @ in the path as %40");
    }
}
