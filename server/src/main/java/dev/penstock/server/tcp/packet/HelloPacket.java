package dev.penstock.server.tcp.packet;

import dev.penstock.PenstockException;
import dev.penstock.spi.ClientInfo;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.ProtocolRevision;
import java.io.IOException;
import java.util.Optional;

/** A client's first packet. It is no record, so that no {@code toString} shows the password. */
public final class HelloPacket {
    private final ClientInfo.Program program;
    private final String database;
    private final String user;
    private final String password;

    /** Reads what follows the packet's kind. */
    public HelloPacket(PacketInput input) throws IOException {
        program = new ClientInfo.Program(input.name(), "", "", input.varint(), input.varint(), 0, input.varint());
        database = input.name();
        user = input.name();
        password = input.name();
        if (!ProtocolRevision.QUOTA_KEY.isIn(program.revision())) {
            throw new PenstockException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "Revision %d of the native protocol is not supported. Use a client of revision %d or later"
                            .formatted(program.revision(), ProtocolRevision.QUOTA_KEY.number()));
        }
    }

    public ClientInfo.Program program() {
        return program;
    }

    /** The revision that both sides speak. */
    public long revision() {
        return Math.min(program.revision(), ProtocolRevision.NEWEST);
    }

    public Optional<String> database() {
        return Optional.of(database).filter(name -> !name.isEmpty());
    }

    public String user() {
        return user;
    }

    public String password() {
        return password;
    }
}
