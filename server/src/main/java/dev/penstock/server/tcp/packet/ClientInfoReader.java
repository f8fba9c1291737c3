package dev.penstock.server.tcp.packet;

import dev.penstock.spi.ClientInfo;
import dev.penstock.spi.ProtocolRevision;
import java.io.IOException;
import java.util.Optional;

/**
 * Reads the part of a Query packet in which the client describes itself. A ClickHouse server describes there whoever sent it the
 * first query. The user and the address that it names are ignored, since nothing proves them.
 */
final class ClientInfoReader {
    private static final int NO_QUERY = 0;
    private static final int TRACE_AND_SPAN_BYTES = 24;

    private ClientInfoReader() {}

    /** Empty unless the part names a program that speaks the native protocol. */
    static Optional<ClientInfo.Program> read(PacketInput input, long revision) throws IOException {
        if (input.unsignedByte() == NO_QUERY) {
            return Optional.empty();
        }
        // The first query's user, id and address.
        skipNames(input, 3);
        if (ProtocolRevision.QUERY_START_TIME.isIn(revision)) {
            input.skip(Long.BYTES);
        }
        int via = input.unsignedByte();
        Optional<ClientInfo.Program> program = Optional.empty();
        if (via == ClientInfo.Interface.TCP.number()) {
            program = Optional.of(readProgram(input, revision));
        } else {
            if (via == ClientInfo.Interface.HTTP.number()) {
                skipHttpRequest(input, revision);
            }
            skipQuotaKeyAndDepth(input, revision);
        }
        if (ProtocolRevision.OPEN_TELEMETRY.isIn(revision) && input.unsignedByte() != 0) {
            input.skip(TRACE_AND_SPAN_BYTES);
            // The trace's state and flags.
            input.name();
            input.skip(1);
        }
        for (int left = ProtocolRevision.PARALLEL_REPLICAS.isIn(revision) ? 3 : 0; left > 0; left--) {
            input.varint();
        }
        return program;
    }

    private static ClientInfo.Program readProgram(PacketInput input, long revision) throws IOException {
        String osUser = input.name();
        String hostName = input.name();
        String name = input.name();
        long major = input.varint();
        long minor = input.varint();
        long ownRevision = input.varint();
        skipQuotaKeyAndDepth(input, revision);
        long patch = ProtocolRevision.VERSION_PATCH.isIn(revision) ? input.varint() : 0;
        return new ClientInfo.Program(name, hostName, osUser, major, minor, patch, ownRevision);
    }

    /** The method, and the headers User-Agent, X-Forwarded-For and Referer. */
    private static void skipHttpRequest(PacketInput input, long revision) throws IOException {
        input.skip(1);
        skipNames(
                input,
                ProtocolRevision.REFERER.isIn(revision) ? 3 : ProtocolRevision.FORWARDED_FOR.isIn(revision) ? 2 : 1);
    }

    private static void skipQuotaKeyAndDepth(PacketInput input, long revision) throws IOException {
        input.name();
        if (ProtocolRevision.DISTRIBUTED_DEPTH.isIn(revision)) {
            input.varint();
        }
    }

    private static void skipNames(PacketInput input, int count) throws IOException {
        for (int left = count; left > 0; left--) {
            input.name();
        }
    }
}
