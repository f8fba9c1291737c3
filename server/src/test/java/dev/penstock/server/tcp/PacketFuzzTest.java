package dev.penstock.server.tcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Longs;
import com.sun.management.ThreadMXBean;
import dev.penstock.internal.command.statement.Reply;
import dev.penstock.internal.command.statement.Session;
import dev.penstock.server.access.AccessConfig;
import dev.penstock.server.access.Authenticator;
import dev.penstock.server.access.Logins;
import dev.penstock.server.compression.CompressedBlocks;
import dev.penstock.server.request.ActiveRequests;
import dev.penstock.server.testing.FixedAccounts;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.NativePackets;
import dev.penstock.server.testing.Sql;
import dev.penstock.spi.BlockChannel;
import dev.penstock.spi.StatementRequest;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.eclipse.jetty.util.BufferUtil;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Damages whole conversations, and has a connection read them. Each must end in a deliberate error or a closed connection, with
 * little memory allocated. {@code -Dmutations} sets how many are tried.
 */
@Tag("slow")
class PacketFuzzTest {
    private static final int MUTATIONS = Integer.getInteger("mutations", 1500);
    private static final long MOST_ALLOCATED_BYTES = 4 << 20;
    private static final Duration NEVER = Duration.ofHours(1);
    private static final long[] LENGTHS = {
        0, 1, 127, 128, 1 << 20, 60 << 20, 200 << 20, Integer.MAX_VALUE, 1L << 32, Long.MAX_VALUE, -1
    };
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    /** A column of each layout. */
    private static final List<String> VALUES = List.of(
            "toUInt16(number)",
            "toString(number)",
            "if(number = 1, NULL, 'x')",
            "[[number], []]",
            "toLowCardinality(toNullable(toString(number)))",
            "map('k', (number, 'v'))",
            "arrayReduce('uniqState', [number])");

    private final AtomicLong insertedBytes = new AtomicLong();

    @Test
    void damagedPacketsGiveAClearErrorOrAClosedConnection() throws Exception {
        List<byte[]> conversations = List.of(conversation(false), conversation(true));
        ExecutorService threads = Executors.newCachedThreadPool();
        TcpServices services = new TcpServices(
                new Logins(new Authenticator(AccessConfig.LOCAL, FixedAccounts.NONE)),
                new ActiveRequests(),
                this::takeData,
                threads);
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            for (byte[] whole : conversations) {
                assertThat(converse(listener, services, whole).answer()).doesNotContain("DB::Exception");
                assertThat(insertedBytes.getAndSet(0)).isPositive();
            }
            for (int seed = 0; seed < MUTATIONS; seed++) {
                Outcome outcome =
                        converse(listener, services, damaged(conversations.get(seed % 4 / 3), new Random(seed)));

                assertThat(outcome.answer())
                        .as("seed %d", seed)
                        .doesNotContain("The server's log has the details", "JVM's heap");
                assertThat(outcome.allocatedBytes()).as("seed %d", seed).isLessThan(MOST_ALLOCATED_BYTES);
            }
        } finally {
            threads.shutdown();
        }
    }

    /** Stands in for the engine, so that a damaged statement does no harm. */
    private void takeData(Session session, StatementRequest request, Reply reply) throws IOException {
        BlockChannel client = request.caller().client().blocks().orElseThrow();
        InputStream data = client.requestData(
                ByteBuffer.wrap(new NativePackets().block(0, 0).toBytes()), Optional.empty());
        insertedBytes.addAndGet(data.transferTo(OutputStream.nullOutputStream()));
    }

    private record Outcome(String answer, long allocatedBytes) {}

    /** The client's side ends after its bytes, so a reader that waits for more sees the end. One that hangs fails the test. */
    private static Outcome converse(ServerSocket listener, TcpServices services, byte[] sent) throws Exception {
        try (Socket client = new Socket(listener.getInetAddress(), listener.getLocalPort())) {
            client.setSoTimeout(60_000);
            client.getOutputStream().write(sent);
            client.shutdownOutput();
            TcpConnection connection = new TcpConnection(
                    services,
                    new TcpTimeouts(NEVER, NEVER, NEVER),
                    new ClientSocket(listener.accept(), Optional.empty()));
            long allocated = CompletableFuture.supplyAsync(
                            () -> {
                                long before = THREADS.getCurrentThreadAllocatedBytes();
                                connection.serve();
                                return THREADS.getCurrentThreadAllocatedBytes() - before;
                            },
                            services.threads())
                    .get(1, TimeUnit.MINUTES);
            return new Outcome(new String(client.getInputStream().readAllBytes(), UTF_8), allocated);
        }
    }

    private static byte[] conversation(boolean compressed) throws IOException, InterruptedException {
        String query = IntStream.range(0, VALUES.size())
                .mapToObj(i -> VALUES.get(i) + " AS c" + i)
                .collect(Collectors.joining(", ", "SELECT ", " FROM numbers(3) FORMAT Native"));
        byte[] block = Sql.HTTP
                .send(
                        Fixture.sql()
                                .with("client_protocol_version", String.valueOf(NativePackets.REVISION))
                                .with("query", query)
                                .request()
                                .build(),
                        HttpResponse.BodyHandlers.ofByteArray())
                .body();
        byte[] rows = compressed ? compress(block, CompressedBlocks.Method.ZSTD) : block;
        byte[] empty = new NativePackets().block(0, 0).toBytes();
        byte[] end = compressed ? compress(empty, CompressedBlocks.Method.LZ4) : empty;
        return new NativePackets()
                .hello("default", "default", "")
                .ping()
                .numbers(5, 1)
                .strings("default", "t")
                .query(
                        "id",
                        "INSERT INTO t VALUES".getBytes(UTF_8),
                        Map.of("limit", "1"),
                        Map.of("p", "'v'"),
                        compressed)
                .data("external")
                .raw(rows)
                .data("")
                .raw(end)
                .data("")
                .raw(rows)
                .data("")
                .raw(end)
                .ping()
                .toBytes();
    }

    private static byte[] compress(byte[] block, CompressedBlocks.Method method) {
        ByteBuffer compressed = CompressedBlocks.compress(ByteBuffer.wrap(block), method);
        return BufferUtil.toArray(compressed);
    }

    private static byte[] damaged(byte[] whole, Random random) {
        byte[] bytes = whole;
        for (int left = 1 + random.nextInt(2); left > 0; left--) {
            int at = random.nextInt(bytes.length);
            long length = LENGTHS[random.nextInt(LENGTHS.length)];
            bytes = switch (random.nextInt(6)) {
                case 0 -> replaced(bytes, at, 1, new byte[] {(byte) random.nextInt()});
                case 1 -> replaced(bytes, at, 1, new byte[] {(byte) (bytes[at] ^ (1 << random.nextInt(8)))});
                case 2 ->
                    replaced(bytes, at, 1, new NativePackets().numbers(length).toBytes());
                case 3 -> replaced(bytes, at, 8, Longs.toByteArray(Long.reverseBytes(length)));
                case 4 -> replaced(bytes, at, 1 + random.nextInt(20), new byte[1]);
                default -> Arrays.copyOf(bytes, at + 1);
            };
        }
        return bytes;
    }

    private static byte[] replaced(byte[] bytes, int at, int length, byte[] replacement) {
        return new NativePackets()
                .raw(Arrays.copyOf(bytes, at))
                .raw(replacement)
                .raw(Arrays.copyOfRange(bytes, Math.min(at + length, bytes.length), bytes.length))
                .toBytes();
    }
}
