package dev.penstock.internal.command.protocol;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.setting.MemoryBudget;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.format.Decoder;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.registry.Formats;
import dev.penstock.internal.sql.analyze.ValuesExpressions;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.BlockChannel;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.NativeBlock;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Decodes the tables that a client sends with a statement. They stay in memory until the statement ends. */
public final class ExternalTables {
    private ExternalTables() {}

    public static Map<String, QueryJob.ExternalTable> decode(BlockChannel client, QueryContext context)
            throws IOException {
        Map<String, QueryJob.ExternalTable> tables = new HashMap<>();
        long leftBytes = MemoryBudget.EXTERNAL_TABLES.bytes();
        for (Map.Entry<String, List<NativeBlock>> sent : client.externalTables().entrySet()) {
            QueryJob.ExternalTable table = decode(sent.getValue(), leftBytes, context);
            leftBytes -= table.rows().sizeBytes();
            tables.put(sent.getKey(), table);
        }
        return tables;
    }

    /** The first block gives the columns. */
    private static QueryJob.ExternalTable decode(List<NativeBlock> blocks, long mostBytes, QueryContext context)
            throws IOException {
        List<Field> fields = blocks.get(0).columns().stream()
                .map(column -> new Field(column.name(), Parser.type(column.type())))
                .toList();
        InputStream data = new SequenceInputStream(
                Collections.enumeration(blocks.stream().map(NativeBlock::open).toList()));
        try (Decoder decoder = Formats.input("Native")
                .decoder(
                        InputField.of(fields), context.settings(), new ValuesExpressions(context), context.schemas())) {
            if (decoder.decodeStream(data, Integer.MAX_VALUE, mostBytes)) {
                throw new PenstockException(
                        ErrorCode.MEMORY_LIMIT_EXCEEDED,
                        "The external tables take more than %d MiB, a sixteenth of the JVM's heap. Insert the rows into a temporary table"
                                .formatted(MemoryBudget.EXTERNAL_TABLES.bytes() >> 20));
            }
            return new QueryJob.ExternalTable(fields, decoder.takeBlock());
        }
    }
}
