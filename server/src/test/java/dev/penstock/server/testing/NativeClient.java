package dev.penstock.server.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.net.HostAndPort;
import dev.penstock.PenstockException;
import dev.penstock.internal.Engine;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.Decoder;
import dev.penstock.internal.format.Encoder;
import dev.penstock.internal.format.ExpressionReader;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.registry.Formats;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.NativeBlock;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A connection by the native protocol, without compression. It decodes the columns of results with the engine's decoder. */
public final class NativeClient implements AutoCloseable {
    private static final int TIMEOUT_MILLIS = 60_000;

    /** What the server has sent for one statement. It has no fields if the statement has no result. */
    public record Result(List<Field> fields, List<Block> blocks, List<Block> totals, List<Block> extremes) {
        public void writeTo(Encoder encoder) throws IOException {
            for (Block block : blocks) {
                encoder.write(block);
            }
            totals.forEach(encoder::addTotals);
            extremes.forEach(encoder::addExtremes);
            encoder.finish(Duration.ZERO);
        }
    }

    /** The names of types are all the SQL that Native holds. */
    private static final ExpressionReader TYPES = new ExpressionReader() {
        @Override
        public Object evaluate(Bytes expression, Type type) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Type type(String name) {
            return Parser.type(name);
        }
    };

    private static final SchemaSources NO_SCHEMAS = new SchemaSources(Path.of("unused"));

    private final Socket socket;
    private final DataInputStream input;

    /** Sends nothing yet. */
    public NativeClient(Socket socket) throws IOException {
        this.socket = socket;
        socket.setSoTimeout(TIMEOUT_MILLIS);
        socket.setTcpNoDelay(true);
        input = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    }

    public static NativeClient connect(HostAndPort address) throws IOException {
        return new NativeClient(new Socket(address.getHost(), address.getPort()));
    }

    /** Signed in to the shared server. */
    public static NativeClient of(String database) throws IOException {
        return connect(Fixture.server().tcpAddress(false).orElseThrow()).signIn(database, "", "");
    }

    public NativeClient signIn(String database, String user, String password) throws IOException {
        send(new NativePackets().hello(database, user, password)).expect(0);
        // The name and the version, the zone and the host, the patch, the rules for passwords, and the nonce.
        string();
        skipNumbers(3);
        string();
        string();
        skipNumbers(2);
        input.readLong();
        return this;
    }

    public NativeClient send(NativePackets packets) throws IOException {
        socket.getOutputStream().write(packets.toBytes());
        return this;
    }

    /** Returns the result as TabSeparated, without its last newline. */
    public String run(String statement) throws IOException {
        return send(new NativePackets().query(statement)).readText();
    }

    public String readText() throws IOException {
        Result result = readResult();
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        result.writeTo(
                Formats.output("TabSeparated").encoder(result.fields(), QuerySettings.defaults(), text, NO_SCHEMAS));
        return text.toString(UTF_8).stripTrailing();
    }

    /** Sends an INSERT, and waits until the server asks for its data. */
    public NativeClient beginInsert(String statement) throws IOException {
        send(new NativePackets().query(statement)).expect(1);
        readBlock(new ArrayList<>());
        return this;
    }

    /** Sends an INSERT into a table with defaults, and returns the server's description of the columns. */
    public String describeInsert(String statement) throws IOException {
        send(new NativePackets().query(statement)).expect(11);
        string();
        return string();
    }

    /** Reads up to a statement's last packet, and throws the error if that is one. */
    public Result readResult() throws IOException {
        Result result = new Result(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        for (int packet = nextPacket(); packet != 5; packet = nextPacket()) {
            switch (packet) {
                case 1 -> result.blocks().add(readBlock(result.fields()));
                case 3 -> skipNumbers(7);
                case 6 -> skipNumbers(6);
                case 7 -> result.totals().add(readBlock(result.fields()));
                case 8 -> result.extremes().add(readBlock(result.fields()));
                case 14 -> readBlock(new ArrayList<>());
                default -> throw new AssertionError("The server sent the packet " + packet);
            }
        }
        return result;
    }

    public void expect(int packet) throws IOException {
        assertThat(nextPacket()).isEqualTo(packet);
    }

    /** Returns once the server has closed the connection, and fails if it does not. */
    public void awaitClose() throws IOException {
        try {
            input.transferTo(OutputStream.nullOutputStream());
        } catch (SocketException e) {
            // The server has closed on bytes that it had not read.
        }
    }

    public boolean hasUnreadBytes() throws IOException {
        return input.available() > 0;
    }

    public void stopSending() throws IOException {
        socket.shutdownOutput();
    }

    private int nextPacket() throws IOException {
        int packet = (int) number();
        if (packet == 2) {
            int code = Integer.reverseBytes(input.readInt());
            string();
            String message = string();
            string();
            input.readByte();
            throw new PenstockException(
                    Stream.of(ErrorCode.values())
                            .filter(known -> known.number() == code)
                            .findFirst()
                            .orElseThrow(),
                    message);
        }
        return packet;
    }

    /** Each column is decoded by itself, because the decoder matches by name, and a result may have a name twice. */
    private Block readBlock(List<Field> fields) throws IOException {
        string();
        input.readLong();
        long width = number();
        int rows = (int) number();
        fields.clear();
        List<Column> columns = new ArrayList<>();
        while (columns.size() < width) {
            String name = string();
            String typeName = string();
            Type type = Parser.type(typeName);
            fields.add(new Field(name, type));
            InputStream head = new ByteArrayInputStream(
                    new NativePackets().block(1, rows).strings("c", typeName).toBytes());
            NativeBlock single = Engine.readBlock(new SequenceInputStream(head, input), NativePackets.REVISION);
            Decoder decoder = Formats.input("Native")
                    .decoder(List.of(new InputField("c", type, false)), QuerySettings.defaults(), TYPES, NO_SCHEMAS);
            decoder.decodeStream(single.open(), Integer.MAX_VALUE, Long.MAX_VALUE);
            columns.add(decoder.takeBlock().column(0));
        }
        return new Block(columns, rows);
    }

    private void skipNumbers(int count) throws IOException {
        for (int left = count; left > 0; left--) {
            number();
        }
    }

    private long number() throws IOException {
        int next = input.readUnsignedByte();
        return next < 0x80 ? next : (next & 0x7F) | number() << 7;
    }

    private String string() throws IOException {
        return new String(input.readNBytes((int) number()), UTF_8);
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
