package dev.penstock.server.tcp;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.penstock.PenstockException;
import dev.penstock.internal.command.statement.Session;
import dev.penstock.server.access.ClientAddress;
import dev.penstock.server.compression.CompressedBlocks;
import dev.penstock.server.request.RequestErrors;
import dev.penstock.server.tcp.packet.ClientPacket;
import dev.penstock.server.tcp.packet.DataPacket;
import dev.penstock.server.tcp.packet.HelloPacket;
import dev.penstock.server.tcp.packet.PacketInput;
import dev.penstock.server.tcp.packet.PacketOutput;
import dev.penstock.server.tcp.packet.QueryPacket;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.NativeBlock;
import dev.penstock.spi.ProtocolRevision;
import dev.penstock.spi.User;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads one client's packets, from its Hello to its end, and has one session for all its statements.
 *
 * <pre>
 * client                                      server
 * Hello                                       Hello, or Exception
 * Query, external tables, an empty block      Data and Progress, Totals, Extremes, ProfileInfo, then EndOfStream or Exception
 * the same, for an INSERT                     TableColumns, a block with no rows
 *   its blocks, an empty block                  EndOfStream or Exception
 * Cancel, while a statement runs              the statement's last packet
 * Ping                                        Pong
 * </pre>
 *
 * A statement's error leaves the connection open. An error in the packets closes it, since the next one cannot be found.
 */
final class TcpConnection {
    private static final Logger LOG = LoggerFactory.getLogger(TcpConnection.class);
    private static final int BUFFER_BYTES = 512;
    private static final int MOST_TABLES_ASKED_ABOUT = 100;
    private static final int MOST_EXTERNAL_BYTES = 256 << 20;
    private static final int MOST_EXTERNAL_BLOCKS = 100_000;

    /** How long a client has to read the error that ends its connection. */
    private static final Duration LINGER = Duration.ofSeconds(2);

    private static final String HTTP_ANSWER = """
            HTTP/1.0 400 Bad Request\r
            Content-Type: text/plain\r
            \r
            This port speaks ClickHouse's native protocol. Send HTTP to http_port, which is 8123 by default.
            """;

    private final TcpServices services;
    private final TcpTimeouts timeouts;
    private final ClientSocket socket;
    private final PacketInput input;
    private final Session session = new Session();

    /** Where the blocks of the last statement are read from: the connection, or what decompresses it. */
    private InputStream blocks;

    private volatile @Nullable TcpStatement statement;
    private volatile boolean isSignedIn;
    private volatile boolean hasEnded;

    /** When the connection is closed whatever it does. It has none between its login and an error in its packets. */
    private volatile OptionalLong deadlineNanos;

    TcpConnection(TcpServices services, TcpTimeouts timeouts, ClientSocket socket) {
        this.services = services;
        this.timeouts = timeouts;
        this.socket = socket;
        input = new PacketInput(socket.input());
        blocks = socket.input();
        deadlineNanos = after(timeouts.login());
    }

    /** Returns once the connection is closed and its statement has ended. */
    void serve() {
        try {
            try {
                converse();
            } catch (PenstockException e) {
                refuse(e);
            } catch (OutOfMemoryError e) {
                refuse(new PenstockException(
                        ErrorCode.MEMORY_LIMIT_EXCEEDED,
                        "A packet needs more of the JVM's heap than there is. Send smaller blocks, or raise -Xmx"));
            } catch (RuntimeException e) {
                refuse(RequestErrors.unexpected("of " + socket.address(), e));
            }
        } catch (IOException e) {
            LOG.debug("The connection of {} has ended", socket.address(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            socket.close();
            lastStatement().ifPresent(TcpStatement::abort);
            lastStatement().ifPresent(TcpStatement::awaitEnd);
            session.expireAt(Instant.MIN);
            hasEnded = true;
        }
    }

    private void converse() throws IOException, InterruptedException {
        if (startsLikeHttp()) {
            socket.output().write(HTTP_ANSWER.getBytes(US_ASCII));
            socket.finish();
            return;
        }
        ClientPacket first = ClientPacket.read(input);
        if (first != ClientPacket.HELLO) {
            throw first.unexpected("Hello");
        }
        HelloPacket hello = new HelloPacket(input);
        PacketOutput output = new PacketOutput(socket.output(), hello.revision(), BUFFER_BYTES);
        TcpStatement.Login login = signIn(hello, output);
        while (true) {
            ClientPacket packet = ClientPacket.read(input);
            switch (packet) {
                case QUERY -> {
                    finishStatement(packet);
                    start(QueryPacket.read(input, hello.program(), login.revision()), login);
                }
                case DATA ->
                    lastStatement()
                            .orElseThrow(() -> packet.unexpected("Query"))
                            .accept(DataPacket.read(input, blocks, login.revision())
                                    .block());
                case CANCEL -> lastStatement().ifPresent(TcpStatement::cancel);
                case PING -> {
                    finishStatement(packet);
                    output.pong();
                    output.flush();
                }
                case TABLES_STATUS_REQUEST -> {
                    finishStatement(packet);
                    output.tablesStatus(readTables());
                    output.flush();
                }
                case KEEP_ALIVE -> {}
                case HELLO, SCALAR -> throw packet.unexpected("Query");
            }
        }
    }

    /** The methods of HTTP start with a capital letter, and no packet does. */
    private boolean startsLikeHttp() throws IOException {
        socket.input().mark(1);
        int first = socket.input().read();
        socket.input().reset();
        return first >= 'A' && first <= 'Z';
    }

    private TcpStatement.Login signIn(HelloPacket hello, PacketOutput output) throws IOException, InterruptedException {
        User user = services.logins().signIn(hello.user(), hello.password(), source());
        isSignedIn = true;
        deadlineNanos = OptionalLong.empty();
        output.hello();
        output.flush();
        if (ProtocolRevision.ADDENDUM.isIn(hello.revision())) {
            // The key of a quota, of which there are none.
            input.name();
        }
        return new TcpStatement.Login(socket, user, hello.database(), hello.revision(), session);
    }

    private void start(QueryPacket query, TcpStatement.Login login) throws IOException {
        blocks = query.isCompressed() ? CompressedBlocks.decompressing(socket.input()) : socket.input();
        TcpStatement next = new TcpStatement(services, login, query, readExternalTables(login.revision()));
        services.threads().execute(next::answer);
        statement = next;
    }

    /** Reads up to the empty block. The constants that ClickHouse sends among the tables serve only its own functions. */
    private Map<String, List<NativeBlock>> readExternalTables(long revision) throws IOException {
        Map<String, List<NativeBlock>> tables = new HashMap<>();
        long bytes = 0;
        for (int count = 0; count <= MOST_EXTERNAL_BLOCKS && bytes <= MOST_EXTERNAL_BYTES; count++) {
            ClientPacket packet = ClientPacket.read(input);
            if (packet != ClientPacket.DATA && packet != ClientPacket.SCALAR) {
                throw packet.unexpected("Data");
            }
            DataPacket data = DataPacket.read(input, blocks, revision);
            if (packet == ClientPacket.DATA) {
                if (data.block().isEnd()) {
                    return tables;
                }
                tables.computeIfAbsent(data.table(), name -> new ArrayList<>()).add(data.block());
                bytes += data.table().length() + data.block().bytes().capacity();
            }
        }
        throw new PenstockException(
                ErrorCode.LIMIT_EXCEEDED,
                "The external tables exceed the limit of %d MiB or %d blocks. Insert the rows into a temporary table"
                        .formatted(MOST_EXTERNAL_BYTES >> 20, MOST_EXTERNAL_BLOCKS));
    }

    private List<PacketOutput.QualifiedTable> readTables() throws IOException {
        List<PacketOutput.QualifiedTable> tables = new ArrayList<>();
        for (int left = input.atMost(MOST_TABLES_ASKED_ABOUT, "tables"); left > 0; left--) {
            tables.add(new PacketOutput.QualifiedTable(input.name(), input.name()));
        }
        return tables;
    }

    /** It is kept after its end, since a client sends on for a while after its INSERT has failed. */
    private Optional<TcpStatement> lastStatement() {
        return Optional.ofNullable(statement);
    }

    private void finishStatement(ClientPacket next) {
        lastStatement().ifPresent(last -> {
            last.endData(next.unexpected("the rest of the INSERT's data"));
            last.awaitEnd();
        });
        statement = null;
    }

    /** Sends the error that ends the connection. */
    private void refuse(PenstockException error) throws IOException {
        lastStatement().ifPresent(last -> {
            last.endData(error);
            last.abort();
            last.awaitEnd();
        });
        deadlineNanos = after(LINGER);
        sendRefusal(socket, error);
        socket.finish();
    }

    /** An Exception packet is the same in all revisions. */
    static void sendRefusal(ClientSocket socket, PenstockException error) throws IOException {
        PacketOutput output = new PacketOutput(socket.output(), ProtocolRevision.NEWEST, BUFFER_BYTES);
        output.exception(error);
        output.flush();
    }

    private static OptionalLong after(Duration time) {
        return OptionalLong.of(System.nanoTime() + time.toNanos());
    }

    ClientAddress source() {
        return ClientAddress.of(socket.address().getAddress());
    }

    boolean hasEnded() {
        return hasEnded;
    }

    boolean isSignedIn() {
        return isSignedIn;
    }

    /** Closes the connection if its client has kept the server waiting for too long. Any thread may call it. */
    void closeIfOverdue() {
        Optional<TcpStatement> busy = lastStatement().filter(last -> !last.hasEnded());
        boolean isStalled =
                socket.isWriting() || busy.filter(TcpStatement::awaitsData).isPresent();
        Duration limit = isStalled ? timeouts.stall() : timeouts.idle();
        if (deadlineNanos.stream().anyMatch(deadline -> System.nanoTime() - deadline > 0)
                || ((isStalled || busy.isEmpty()) && socket.silence().compareTo(limit) > 0)) {
            close();
        }
    }

    boolean isRunningStatement() {
        return lastStatement().filter(last -> !last.hasEnded()).isPresent();
    }

    void close() {
        socket.close();
    }
}
