package dev.penstock.server.tcp.packet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.PenstockException;
import dev.penstock.internal.command.protocol.QueryPacketSettings;
import dev.penstock.spi.ClientInfo;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.ProtocolRevision;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A statement, with what the client says about how to run it.
 *
 * @param id empty if the client leaves it to the server
 * @param settings with the query's parameters among them
 * @param stage how far the server is to take the query
 * @param text the statement, and any data of an INSERT that is written in it
 */
public record QueryPacket(
        String id,
        ClientInfo.Program program,
        Map<String, String> settings,
        long stage,
        boolean isCompressed,
        InputStream text) {
    /** The stage that gives the final result. The others give what another ClickHouse server goes on with. */
    public static final long COMPLETE = 2;

    private static final int LONGEST_TEXT_BYTES = 64 << 20;
    private static final int MOST_SETTINGS = 10_000;
    private static final int MOST_SETTINGS_BYTES = 16 << 20;

    /** A setting without this flag may be ignored by a server that does not know it. */
    private static final long IMPORTANT = 1;

    /**
     * Reads what follows the packet's kind.
     *
     * @param greeter the program of the Hello packet, which stands in if this packet names none
     */
    public static QueryPacket read(PacketInput input, ClientInfo.Program greeter, long revision) throws IOException {
        String id = input.name();
        ClientInfo.Program program = ClientInfoReader.read(input, revision).orElse(greeter);
        Map<String, String> settings = new HashMap<>();
        for (SentSetting setting : readSettings(input, revision)) {
            if (setting.isImportant() || QueryPacketSettings.isKnown(setting.name())) {
                settings.put(setting.name(), setting.value());
            }
        }
        if (ProtocolRevision.INTERSERVER_SECRET.isIn(revision)) {
            input.name();
        }
        long stage = input.varint();
        boolean isCompressed = input.varint() != 0;
        byte[] text = input.bytes(LONGEST_TEXT_BYTES, "a statement");
        if (ProtocolRevision.PARAMETERS.isIn(revision)) {
            for (SentSetting parameter : readSettings(input, revision)) {
                Map.Entry<String, String> setting = QueryPacketSettings.parameter(parameter.name(), parameter.value());
                settings.put(setting.getKey(), setting.getValue());
            }
        }
        return new QueryPacket(id, program, settings, stage, isCompressed, new ByteArrayInputStream(text));
    }

    private record SentSetting(String name, boolean isImportant, String value) {}

    /** An empty name ends the list. */
    private static List<SentSetting> readSettings(PacketInput input, long revision) throws IOException {
        List<SentSetting> settings = new ArrayList<>();
        int leftBytes = MOST_SETTINGS_BYTES;
        for (String name = input.name(); !name.isEmpty(); name = input.name()) {
            leftBytes -= name.length();
            if (settings.size() == MOST_SETTINGS || leftBytes < 0) {
                throw new PenstockException(
                        ErrorCode.LIMIT_EXCEEDED,
                        "A statement can have %d settings and as many parameters, of %d MiB in all"
                                .formatted(MOST_SETTINGS, MOST_SETTINGS_BYTES >> 20));
            }
            boolean isText = ProtocolRevision.SETTINGS_AS_TEXT.isIn(revision);
            boolean isImportant = !isText || (input.varint() & IMPORTANT) != 0;
            byte[] value = switch (isText ? QueryPacketSettings.Encoding.TEXT : QueryPacketSettings.encoding(name)) {
                case TEXT -> input.bytes(leftBytes, "a setting");
                case UNSIGNED -> Long.toUnsignedString(input.varint()).getBytes(UTF_8);
                case SIGNED -> Long.toString(zigzag(input.varint())).getBytes(UTF_8);
            };
            leftBytes -= value.length;
            settings.add(new SentSetting(name, isImportant, new String(value, UTF_8)));
        }
        return settings;
    }

    private static long zigzag(long signInLowestBit) {
        return (signInLowestBit >>> 1) ^ -(signInLowestBit & 1);
    }
}
