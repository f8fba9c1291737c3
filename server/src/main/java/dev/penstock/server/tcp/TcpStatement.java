package dev.penstock.server.tcp;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.penstock.PenstockException;
import dev.penstock.internal.command.statement.Session;
import dev.penstock.server.compression.CompressedBlocks;
import dev.penstock.server.request.RequestErrors;
import dev.penstock.server.tcp.packet.QueryPacket;
import dev.penstock.spi.BlockChannel;
import dev.penstock.spi.Caller;
import dev.penstock.spi.ClientConnection;
import dev.penstock.spi.ClientInfo;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.NativeBlock;
import dev.penstock.spi.QueryProgress;
import dev.penstock.spi.StatementRequest;
import dev.penstock.spi.User;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;

/** One statement of a connection. It runs on a thread of its own, so that the connection's thread can read a Cancel packet. */
final class TcpStatement implements ClientConnection, BlockChannel {
    /** What a connection has from its handshake, and keeps for all its statements. */
    record Login(ClientSocket socket, User user, Optional<String> database, long revision, Session session) {}

    private final TcpServices services;
    private final Login login;
    private final QueryPacket query;
    private final Map<String, List<NativeBlock>> externalTables;
    private final TcpReply reply;
    private final InsertBlockQueue data = new InsertBlockQueue();
    private final AtomicBoolean isSendingProgress = new AtomicBoolean();
    private final CountDownLatch ended = new CountDownLatch(1);
    private volatile boolean isCancelled;
    private volatile boolean wasCancelAskedFor;

    TcpStatement(TcpServices services, Login login, QueryPacket query, Map<String, List<NativeBlock>> externalTables) {
        this.services = services;
        this.login = login;
        this.query = query;
        this.externalTables = externalTables;
        reply = new TcpReply(login.socket().output(), login.revision(), compression(query));
    }

    private static Optional<CompressedBlocks.Method> compression(QueryPacket query) {
        String name = query.settings().getOrDefault("network_compression_method", "");
        return Optional.of(name.equalsIgnoreCase("zstd") ? CompressedBlocks.Method.ZSTD : CompressedBlocks.Method.LZ4)
                .filter(unused -> query.isCompressed());
    }

    /** Runs the statement and sends its answer, or closes the connection if that cannot be sent. */
    void answer() {
        try {
            Optional<PenstockException> failure = failureOfRun();
            if (failure.isPresent()) {
                reply.fail(
                        failure.get(), wasCancelAskedFor && failure.get().errorCode() == ErrorCode.QUERY_WAS_CANCELLED);
            } else {
                reply.succeed();
            }
        } catch (IOException e) {
            login.socket().close();
        } finally {
            data.breakOff(cancellation());
            ended.countDown();
        }
    }

    private Optional<PenstockException> failureOfRun() {
        String id = query.id().isEmpty() ? UUID.randomUUID().toString() : query.id();
        try {
            run(RequestErrors.checkIdentifier("query_id", id));
            return Optional.empty();
        } catch (PenstockException e) {
            return Optional.of(e);
        } catch (IOException | RuntimeException | Error e) {
            return Optional.of(RequestErrors.unexpected(id, e));
        }
    }

    /** Releases the id before the last packet is sent, so that the client's next statement can use it. */
    private void run(String id) throws IOException {
        if (query.stage() != QueryPacket.COMPLETE) {
            throw new PenstockException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "A query that ClickHouse spreads over several shards is not supported. Read each shard with a remote() of its own");
        }
        StatementRequest request = new StatementRequest(
                query.text(),
                login.database().orElse(null),
                query.settings(),
                "Native",
                false,
                new Caller(login.user(), id, this));
        services.requests().enter();
        try {
            services.requests().add(id);
            try {
                services.runner().execute(login.session(), request, reply);
            } finally {
                services.requests().remove(id);
            }
        } finally {
            services.requests().leave();
        }
    }

    /** Waits while the statement has not taken the block before. One that has ended drops the block. */
    void accept(NativeBlock block) throws InterruptedException {
        data.put(block);
    }

    /** Answers a Cancel packet. */
    void cancel() {
        wasCancelAskedFor = true;
        abort();
    }

    /** Ends the statement because its connection ends. */
    void abort() {
        isCancelled = true;
        data.breakOff(cancellation());
    }

    /** No more blocks will come. If the statement still needs some, it fails for the reason given. */
    void endData(PenstockException reason) {
        data.breakOff(reason);
    }

    void awaitEnd() {
        Uninterruptibles.awaitUninterruptibly(ended);
    }

    boolean hasEnded() {
        return ended.getCount() == 0;
    }

    boolean awaitsData() {
        return data.isAwaited();
    }

    private static PenstockException cancellation() {
        return new PenstockException(ErrorCode.QUERY_WAS_CANCELLED, "The statement was cancelled by its client");
    }

    /** A closed connection cancels its statement, whatever the settings of HTTP say. */
    @Override
    public boolean hasDisconnected() {
        return false;
    }

    @Override
    public boolean hasCancelled() {
        return isCancelled;
    }

    @Override
    public ClientInfo info() {
        return ClientInfo.tcp(login.socket().address(), login.socket().isSecure(), query.program());
    }

    @Override
    public void stopWaiting() {
        if (login.socket().isWriting() || awaitsData()) {
            login.socket().close();
        }
    }

    @Override
    public void showProgress(QueryProgress progress, Duration interval) {
        if (isSendingProgress.compareAndSet(false, true)) {
            services.threads().execute(() -> {
                try {
                    reply.sendProgress(progress.read(), progress.toRead(), progress.written());
                    isSendingProgress.set(false);
                } catch (IOException e) {
                    login.socket().close();
                    abort();
                }
            });
        }
    }

    @Override
    public Optional<BlockChannel> blocks() {
        return Optional.of(this);
    }

    @Override
    public long revision() {
        return login.revision();
    }

    @Override
    public Map<String, List<NativeBlock>> externalTables() {
        return externalTables;
    }

    @Override
    public void begin(Transfer transfer) {
        reply.begin(transfer);
    }

    @Override
    public void send(BlockKind kind, ByteBuffer block, int rows) {
        if (isCancelled) {
            throw cancellation();
        }
        write(() -> reply.sendBlock(kind, block, rows));
    }

    @Override
    public InputStream requestData(ByteBuffer header, Optional<String> tableColumns) {
        write(() -> reply.sendInsertHeader(header, tableColumns));
        return new InsertedBlocks();
    }

    /** The blocks of an INSERT, one after another, up to the empty one. */
    private final class InsertedBlocks extends InputStream {
        private InputStream block = InputStream.nullInputStream();
        private boolean isComplete;

        @Override
        public int read() throws IOException {
            return fill() ? block.read() : -1;
        }

        @Override
        public int read(byte[] target, int offset, int length) throws IOException {
            return fill() ? block.read(target, offset, length) : -1;
        }

        private boolean fill() throws IOException {
            if (!isComplete && block.available() == 0) {
                NativeBlock next = data.take();
                write(reply::acknowledgeInsertedBlock);
                isComplete = next.isEnd();
                block = next.open();
            }
            return !isComplete;
        }
    }

    private interface Write {
        void run() throws IOException;
    }

    private static void write(Write write) {
        try {
            write.run();
        } catch (IOException e) {
            throw new PenstockException(ErrorCode.NETWORK_ERROR, "The client has stopped reading", e);
        }
    }
}
