package dev.penstock.server.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.Map;

/** Builds what a client of the native protocol sends, in the server's newest revision. It shares no code with the server. */
public final class NativePackets {
    public static final int REVISION = 54_464;

    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    /** With the addendum, which the server reads after it has answered. */
    public NativePackets hello(String database, String user, String password) {
        return numbers(0).strings("tests").numbers(1, 2, REVISION).strings(database, user, password, "");
    }

    public NativePackets query(String text) {
        return query("", text.getBytes(UTF_8), Map.of(), Map.of(), false).endOfBlocks();
    }

    /** External tables and {@link #endOfBlocks} must follow. The parameters are literals of SQL. */
    public NativePackets query(
            String id, byte[] text, Map<String, String> settings, Map<String, String> parameters, boolean compressed) {
        numbers(1).strings(id);
        // The client's description: the first query and its start, then the program, and no trace.
        numbers(1).strings("", "", "0.0.0.0:0").raw(new byte[8]);
        numbers(1)
                .strings("tester", "here", "tests")
                .numbers(1, 2, REVISION)
                .strings("")
                .numbers(0, 3, 0, 0, 0, 0);
        settings.forEach((name, value) -> strings(name).numbers(1).strings(value));
        strings("", "").numbers(2, compressed ? 1 : 0, text.length).raw(text);
        parameters.forEach((name, value) -> strings(name).numbers(2).strings(value));
        return strings("");
    }

    /** A Data packet up to its block. */
    public NativePackets data(String table) {
        return numbers(2).strings(table);
    }

    /** A block up to its columns. */
    public NativePackets block(long columns, long rows) {
        return raw(new byte[] {1, 0, 2, -1, -1, -1, -1, 0}).numbers(columns, rows);
    }

    public NativePackets column(String name, String type, byte[] values) {
        return strings(name, type).numbers(0).raw(values);
    }

    /** A Data packet with the column {@code n UInt8}. */
    public NativePackets rows(byte... values) {
        return data("").block(1, values.length).column("n", "UInt8", values);
    }

    public NativePackets endOfBlocks() {
        return data("").block(0, 0);
    }

    public NativePackets cancel() {
        return numbers(3);
    }

    public NativePackets ping() {
        return numbers(4);
    }

    public NativePackets numbers(long... values) {
        for (long value : values) {
            long rest = value;
            for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
                bytes.write((int) rest | 0x80);
            }
            bytes.write((int) rest);
        }
        return this;
    }

    public NativePackets strings(String... values) {
        for (String value : values) {
            numbers(value.getBytes(UTF_8).length).raw(value.getBytes(UTF_8));
        }
        return this;
    }

    public NativePackets raw(byte[] values) {
        bytes.writeBytes(values);
        return this;
    }

    public byte[] toBytes() {
        return bytes.toByteArray();
    }
}
