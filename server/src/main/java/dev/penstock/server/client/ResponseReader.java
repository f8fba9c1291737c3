package dev.penstock.server.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.server.http.ClickHouseHeaders;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.eclipse.jetty.client.Response;
import org.eclipse.jetty.client.Result;
import org.eclipse.jetty.http.HttpStatus;

/**
 * Copies a response's body to the output as it arrives. An error from the server is reported through {@link #outcome}
 * and never reaches the output, whether it replaces the result or follows part of it.
 */
final class ResponseReader implements Response.Listener {
    private static final int LONGEST_ERROR_BYTES = 1 << 20;

    private final OutputStream output;
    private final CompletableFuture<Void> outcome = new CompletableFuture<>();
    /**
     * Bytes not yet written, one character each: the text of an error, or else the tail of the result, which might be
     * the start of an error marker.
     */
    private final StringBuilder held = new StringBuilder();

    private String tag = "";
    private boolean failed;

    ResponseReader(OutputStream output) {
        this.output = output;
    }

    CompletableFuture<Void> outcome() {
        return outcome;
    }

    @Override
    public void onHeaders(Response response) {
        tag = Objects.requireNonNullElse(response.getHeaders().get(ClickHouseHeaders.EXCEPTION_TAG), "");
        failed = response.getStatus() != HttpStatus.OK_200;
    }

    @Override
    public void onContent(Response response, ByteBuffer content) {
        if (failed && held.length() > LONGEST_ERROR_BYTES) {
            return;
        }
        held.append(ISO_8859_1.decode(content));
        if (!failed) {
            String marker = "\r\n__exception__\r\n" + tag + "\r\n";
            int start = held.indexOf(marker);
            failed = start >= 0;
            pass(failed ? start : Math.max(0, held.length() - marker.length()));
            held.delete(0, failed ? marker.length() : 0);
        }
    }

    /** An error is reported at once, since the request may be waiting for rows that nobody wants any more. */
    @Override
    public void onSuccess(Response response) {
        if (failed) {
            outcome.completeExceptionally(error(response));
        } else {
            pass(held.length());
        }
    }

    @Override
    public void onFailure(Response response, Throwable failure) {
        outcome.completeExceptionally(failed ? error(response) : failure);
    }

    @Override
    public void onComplete(Result result) {
        if (result.isFailed()) {
            outcome.completeExceptionally(result.getFailure());
        } else {
            outcome.complete(null);
        }
    }

    private void pass(int length) {
        try {
            output.write(held.substring(0, length).getBytes(ISO_8859_1));
            output.flush();
        } catch (IOException e) {
            outcome.completeExceptionally(new UncheckedIOException("Cannot write the result: " + e.getMessage(), e));
        }
        held.delete(0, length);
    }

    private StatementFailedException error(Response response) {
        String text = new String(held.toString().getBytes(ISO_8859_1), UTF_8)
                .replaceFirst("\n[0-9]+ " + Pattern.quote(tag) + "\r\n__exception__\r\n$", "")
                .strip();
        return new StatementFailedException(
                text.startsWith("Code: ")
                        ? text
                        : "The answer is HTTP status %d, and not from Penstock or ClickHouse. Check the URL"
                                .formatted(response.getStatus()));
    }
}
