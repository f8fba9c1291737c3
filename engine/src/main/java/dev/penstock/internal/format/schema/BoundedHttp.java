package dev.penstock.internal.format.schema;

import static dev.penstock.spi.ErrorCode.NETWORK_ERROR;
import static dev.penstock.spi.ErrorCode.QUERY_WAS_CANCELLED;
import static dev.penstock.spi.ErrorCode.TIMEOUT_EXCEEDED;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import dev.penstock.PenstockException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Flow;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends HTTP requests with a limit on time and on the size of the response. Any failure counts as an outage, never as
 * bad data.
 */
public final class BoundedHttp {
    private static final Duration CONNECT_DEADLINE = Duration.ofSeconds(5);
    private static final long CHECKPOINT_MILLIS = 100;

    private final Duration deadline;
    private final long maximumBytes;

    /** A client starts threads, which a node that sends no request does not need. */
    private final Supplier<HttpClient> client = Suppliers.memoize(() -> HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .followRedirects(HttpClient.Redirect.NEVER)
            .connectTimeout(CONNECT_DEADLINE)
            .build());

    /** For a small answer, such as a schema or a token. */
    public BoundedHttp() {
        this(CONNECT_DEADLINE, SchemaSources.MAXIMUM_BYTES);
    }

    public BoundedHttp(Duration deadline, long maximumBytes) {
        this.deadline = deadline;
        this.maximumBytes = maximumBytes;
    }

    /** The service is what an error calls the other side. */
    public HttpResponse<byte[]> send(HttpRequest request, String service) {
        return send(request, service, () -> {});
    }

    /** The checkpoint runs now and then during the wait, and can end it by throwing. */
    public HttpResponse<byte[]> send(HttpRequest request, String service, Runnable checkpoint) {
        return await(client.get().sendAsync(request, head -> new BoundedBody()), deadline, service, checkpoint);
    }

    /**
     * For an answer of any size, which is read as it comes, and must be closed.
     *
     * @param patience bounds the wait for the head of the answer, and then that for each piece of it
     */
    public HttpResponse<InputStream> stream(
            HttpRequest request, Duration patience, String service, Runnable checkpoint) {
        StreamedBody body = new StreamedBody(piece -> await(piece, patience, service, checkpoint));
        return await(client.get().sendAsync(request, head -> body), patience, service, checkpoint);
    }

    private static <T> T await(CompletableFuture<T> response, Duration deadline, String service, Runnable checkpoint) {
        try {
            for (long leftMillis = deadline.toMillis();
                    leftMillis > CHECKPOINT_MILLIS;
                    leftMillis -= CHECKPOINT_MILLIS) {
                try {
                    return response.get(CHECKPOINT_MILLIS, TimeUnit.MILLISECONDS);
                } catch (TimeoutException e) {
                    checkpoint.run();
                }
            }
            return response.get(CHECKPOINT_MILLIS, TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            throw new PenstockException(
                    TIMEOUT_EXCEEDED, "The " + service + " did not answer within " + deadline.toSeconds() + " s", e);
        } catch (ExecutionException e) {
            throw new PenstockException(NETWORK_ERROR, "Cannot read from the " + service + ": " + e.getCause(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new PenstockException(QUERY_WAS_CANCELLED, "The wait for the " + service + " was interrupted", e);
        } finally {
            response.cancel(true);
        }
    }

    private final class BoundedBody implements HttpResponse.BodySubscriber<byte[]> {
        private final ByteArrayOutputStream received = new ByteArrayOutputStream();
        private final CompletableFuture<byte[]> body = new CompletableFuture<>();
        private Flow.@Nullable Subscription subscription;

        @Override
        public CompletionStage<byte[]> getBody() {
            return body;
        }

        @Override
        public void onSubscribe(Flow.Subscription subscription) {
            this.subscription = subscription;
            subscription.request(Long.MAX_VALUE);
        }

        @Override
        public void onNext(List<ByteBuffer> buffers) {
            for (ByteBuffer buffer : buffers) {
                byte[] piece = new byte[buffer.remaining()];
                buffer.get(piece);
                received.writeBytes(piece);
            }
            if (received.size() > maximumBytes) {
                onError(new IOException("The answer is larger than the limit of " + (maximumBytes >> 20) + " MiB"));
                requireNonNull(subscription).cancel();
            }
        }

        @Override
        public void onError(Throwable error) {
            body.completeExceptionally(error);
        }

        @Override
        public void onComplete() {
            body.complete(received.toByteArray());
        }
    }
}
