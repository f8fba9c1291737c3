package dev.penstock.internal.format.schema;

import java.io.InputStream;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.function.Function;

/** The body of an HTTP answer, fetched one piece at a time. Unlike the JDK's stream, it lets its owner bound each wait. */
final class StreamedBody extends InputStream implements HttpResponse.BodySubscriber<InputStream> {

    /** Waits for the next buffers, which are absent at the end. */
    private final Function<CompletableFuture<Optional<List<ByteBuffer>>>, Optional<List<ByteBuffer>>> waiter;

    private final CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();

    /** Completes when all has been handed over, or fails. That may happen before the last piece has been read. */
    private final CompletableFuture<Optional<List<ByteBuffer>>> end = new CompletableFuture<>();

    private volatile CompletableFuture<Optional<List<ByteBuffer>>> requested = new CompletableFuture<>();
    private final Deque<ByteBuffer> buffers = new ArrayDeque<>();

    StreamedBody(Function<CompletableFuture<Optional<List<ByteBuffer>>>, Optional<List<ByteBuffer>>> waiter) {
        this.waiter = waiter;
    }

    @Override
    public CompletionStage<InputStream> getBody() {
        return subscription.thenApply(unused -> this);
    }

    @Override
    public void onSubscribe(Flow.Subscription given) {
        subscription.complete(given);
    }

    @Override
    public void onNext(List<ByteBuffer> piece) {
        requested.complete(Optional.of(piece));
    }

    @Override
    public void onError(Throwable error) {
        end.completeExceptionally(error);
        requested.completeExceptionally(error);
    }

    @Override
    public void onComplete() {
        end.complete(Optional.empty());
        requested.complete(Optional.empty());
    }

    @Override
    public int read() {
        return fill() ? Byte.toUnsignedInt(buffers.element().get()) : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) {
        if (length == 0) {
            return 0;
        }
        if (!fill()) {
            return -1;
        }
        int count = Math.min(length, buffers.element().remaining());
        buffers.element().get(target, offset, count);
        return count;
    }

    private boolean fill() {
        while (buffers.isEmpty() || !buffers.element().hasRemaining()) {
            if (buffers.poll() == null) {
                Optional<List<ByteBuffer>> piece = waiter.apply(request());
                if (piece.isEmpty()) {
                    return false;
                }
                buffers.addAll(piece.get());
            }
        }
        return true;
    }

    /** The new future is in place before the end is looked at, so an end that comes meanwhile completes it. */
    private CompletableFuture<Optional<List<ByteBuffer>>> request() {
        requested = new CompletableFuture<>();
        if (end.isDone()) {
            return end;
        }
        subscription.join().request(1);
        return requested;
    }

    @Override
    public void close() {
        subscription.join().cancel();
    }
}
