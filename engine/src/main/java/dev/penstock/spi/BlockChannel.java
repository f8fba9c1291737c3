package dev.penstock.spi;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How a statement exchanges rows with a client of the native protocol. Such a client takes and gives Native blocks, whatever
 * format the statement names, and does the formatting itself. Only the statement's own thread calls these methods.
 */
public interface BlockChannel {
    /** What a statement does with blocks, which decides the packets that its client expects. */
    enum Transfer {
        RESULT,
        INSERTED_DATA,
        NONE
    }

    enum BlockKind {
        DATA,
        TOTALS,
        EXTREMES
    }

    /** The revision of the protocol that both sides speak. */
    long revision();

    /** The blocks that came with the statement, by the name of their table. */
    Map<String, List<NativeBlock>> externalTables();

    /** Called once, before the statement runs. */
    void begin(Transfer transfer);

    /** Waits while the client does not read. A result's first block has no rows, and tells the columns. */
    void send(BlockKind kind, ByteBuffer block, int rows) throws IOException;

    /**
     * Asks for the data of an INSERT.
     *
     * @param header a block with no rows
     * @param tableColumns the table's columns in ClickHouse's text form, from which a client computes defaults
     * @return the data in the format Native. The stream fails unless the client says that it has sent everything
     */
    InputStream requestData(ByteBuffer header, Optional<String> tableColumns) throws IOException;
}
