package dev.penstock.internal.table.file;

import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.net.HttpURLConnection.HTTP_PARTIAL;

import com.google.common.base.CharMatcher;
import com.google.common.net.UrlEscapers;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.setting.FileSettings;
import dev.penstock.internal.format.compression.Compression;
import dev.penstock.internal.format.schema.BoundedHttp;
import dev.penstock.internal.format.schema.HttpAddress;
import dev.penstock.internal.sql.print.SecretMasking;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/** The files of the table function {@code url}. An address is a whole URL, and no error quotes its credentials or its query. */
record UrlFileStore(BoundedHttp http, FileArguments arguments, QueryContext context) implements FileStore {

    private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);

    /** An upload has the timeout, and a second for each so many bytes. */
    private static final long SLOWEST_BYTES_PER_SECOND = 100_000;

    @Override
    public String pattern() {
        return entry(Glob.expand(arguments.location()).get(0)).path();
    }

    /** Nothing can be listed, so only braces are globs. */
    @Override
    public List<Entry> list() {
        return Glob.expand(arguments.location()).stream()
                .map(UrlFileStore::entry)
                .toList();
    }

    private static Entry entry(String url) {
        String escaped = url.replace(" ", "%20");
        HttpAddress address = new HttpAddress(escaped);
        return new Entry(escaped, address.uri().getPath(), SecretMasking.withoutCredentials(address.location()));
    }

    @Override
    public Optional<OpenFile> open(Entry file) throws IOException {
        HttpResponse<InputStream> response = get(file);
        if (response.statusCode() == HTTP_NOT_FOUND
                && arguments.location().contains("{")
                && context.settings().get(FileSettings.URL_SKIP_MISSING)) {
            response.body().close();
            return Optional.empty();
        }
        InputStream body = body(response, isSuccess(response), file);
        HttpHeaders headers = response.headers();
        OptionalLong size = headers.firstValueAsLong("Content-Length");
        Optional<String> coding =
                headers.firstValue("Content-Encoding").filter(name -> !name.equalsIgnoreCase("identity"));
        boolean hasRanges = size.isPresent()
                && coding.isEmpty()
                && headers.allValues("Accept-Ranges").contains("bytes");
        return Optional.of(new OpenFile(
                size,
                headers.firstValue("Last-Modified").flatMap(UrlFileStore::time),
                () -> decoded(body, coding, file),
                hasRanges ? Optional.of((offset, length) -> range(response, offset, length, file)) : Optional.empty(),
                body));
    }

    /** Servers often give the compression of a file such as a.csv.gz as its encoding too. */
    private InputStream decoded(InputStream body, Optional<String> coding, Entry file) throws IOException {
        Compression compression = Compression.named(coding.orElse("none"))
                .orElseThrow(() -> PenstockException.unsupported("The Content-Encoding of " + file));
        return compression == arguments.compression(file.path()) ? body : compression.decompressing(body);
    }

    private static Optional<Instant> time(String text) {
        try {
            return Optional.of(DateTimeFormatter.RFC_1123_DATE_TIME.parse(text, Instant::from));
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }

    private HttpResponse<InputStream> get(Entry file) throws IOException {
        HttpResponse<InputStream> response = send(request(file).build(), timeout(), file);
        for (long left = context.settings().get(FileSettings.URL_REDIRECTS);
                REDIRECTS.contains(response.statusCode());
                left--) {
            response.body().close();
            if (left == 0) {
                throw new PenstockException(
                        ErrorCode.TOO_MANY_REDIRECTS,
                        "%s redirects more often than %s allows. Raise that setting"
                                .formatted(file, FileSettings.URL_REDIRECTS.name()));
            }
            response = send(redirected(response, file), timeout(), file);
        }
        return response;
    }

    /** Credentials and headers go only to the server that they were given for. */
    private static HttpRequest redirected(HttpResponse<?> response, Entry file) {
        URI from = response.uri();
        try {
            URI to = from.resolve(response.headers().firstValue("Location").orElseThrow(IllegalArgumentException::new));
            boolean isSameServer = from.getScheme().equalsIgnoreCase(to.getScheme())
                    && from.getRawAuthority().equalsIgnoreCase(to.getRawAuthority());
            return HttpRequest.newBuilder(response.request(), (name, value) -> isSameServer)
                    .uri(to)
                    .build();
        } catch (IllegalArgumentException e) {
            // The cause quotes the address, which may be signed.
            throw new PenstockException(
                    ErrorCode.RECEIVED_ERROR_FROM_REMOTE_IO_SERVER, file + " redirects to no valid HTTP address");
        }
    }

    /** The tag makes the request fail if the file has changed since the first answer. */
    private InputStream range(HttpResponse<InputStream> first, long offset, long length, Entry file)
            throws IOException {
        first.body().close();
        HttpRequest.Builder request = HttpRequest.newBuilder(first.request(), (name, value) -> true)
                .setHeader("Range", "bytes=" + offset + "-" + (offset + length - 1));
        first.headers()
                .firstValue("ETag")
                .filter(tag -> tag.startsWith("\""))
                .ifPresent(tag -> request.setHeader("If-Match", tag));
        HttpResponse<InputStream> response = send(request.build(), timeout(), file);
        return body(response, response.statusCode() == HTTP_PARTIAL, file);
    }

    private HttpRequest.Builder request(Entry file) {
        HttpRequest.Builder request = new HttpAddress(file.address()).request();
        arguments.headers().forEach((name, value) -> HttpAddress.addHeader(request, name, value));
        return request;
    }

    /** In ClickHouse, 0 means no timeout. */
    private Duration timeout() {
        Duration given = context.settings().get(FileSettings.URL_TIMEOUT);
        return given.isZero() ? Duration.ofDays(365) : given;
    }

    private HttpResponse<InputStream> send(HttpRequest request, Duration patience, Entry file) {
        return http.stream(request, patience, "server of " + file, context.job()::requireNotCancelled);
    }

    private static boolean isSuccess(HttpResponse<?> response) {
        return response.statusCode() / 100 == 2;
    }

    private static InputStream body(HttpResponse<InputStream> response, boolean isExpected, Entry file)
            throws IOException {
        if (!isExpected) {
            response.body().close();
            throw new PenstockException(
                    ErrorCode.RECEIVED_ERROR_FROM_REMOTE_IO_SERVER,
                    file + " answered with status " + response.statusCode());
        }
        return response.body();
    }

    @Override
    public Entry target(Optional<String> partition) {
        return entry(FileStore.forPartition(
                arguments.location(),
                partition.map(UrlEscapers.urlFormParameterEscaper()::escape).map(text -> text.replace("+", "%20")),
                CharMatcher.is('{')));
    }

    @Override
    public WriteMode writeMode(Entry file, OutputFileFormat encoding) {
        if (!Set.of("POST", "PUT").contains(method())) {
            throw new PenstockException(ErrorCode.BAD_ARGUMENTS, "The method of url must be POST or PUT");
        }
        return WriteMode.REPLACE;
    }

    private String method() {
        return arguments.find("method").orElse("POST").toUpperCase(Locale.ROOT);
    }

    /** The request declares its length, so the server can tell one that is cut short. */
    @Override
    public void publish(Entry file, WriteMode mode, OutputFileFormat encoding, Path content) throws IOException {
        HttpRequest.Builder request = request(file).method(method(), HttpRequest.BodyPublishers.ofFile(content));
        if (arguments.headers().keySet().stream().noneMatch("Content-Type"::equalsIgnoreCase)) {
            request.header("Content-Type", encoding.format().contentType());
        }
        if (encoding.compression() != Compression.NONE) {
            request.setHeader("Content-Encoding", encoding.compression().toString());
        }
        HttpResponse<InputStream> response =
                send(request.build(), timeout().plusSeconds(Files.size(content) / SLOWEST_BYTES_PER_SECOND), file);
        body(response, isSuccess(response), file).close();
    }
}
