package dev.penstock.internal.command.statement;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.format.Decoder;
import dev.penstock.internal.sql.plan.BlockSource;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.spi.TimeZones;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;

/** The data of an INSERT, as the rows of the table function {@code input}. It is decoded as the query asks for it. */
final class InputFunctionRows implements BlockSource {
    private static final int BLOCK_ROWS = 65_536;
    private static final long BLOCK_BYTES = 4L << 20;

    private final Decoder decoder;
    private final InputStream data;
    private final ZoneId zone;
    private boolean wasOpened;
    private boolean mayHaveMore = true;

    InputFunctionRows(Decoder decoder, InputStream data, ZoneId zone) {
        this.decoder = decoder;
        this.data = data;
        this.zone = zone;
    }

    Plan plan(List<Field> fields) {
        List<Plan.Output> outputs = fields.stream()
                .map(field -> new Plan.Output(field.name(), Variable.fresh(field.type())))
                .toList();
        return new Plan(
                new Relation.StreamScan(
                        "Input",
                        this::open,
                        outputs.stream().map(Plan.Output::variable).toList()),
                outputs);
    }

    private BlockSource open() {
        if (wasOpened) {
            throw PenstockException.unsupported("A query that reads the table function input twice");
        }
        wasOpened = true;
        return this;
    }

    @Override
    public Optional<Block> next() {
        try (TimeZones.Scope unused = TimeZones.enter(zone)) {
            while (mayHaveMore && decoder.rowCount() == 0) {
                mayHaveMore = decoder.decodeStream(data, BLOCK_ROWS, BLOCK_BYTES);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return decoder.rowCount() == 0 ? Optional.empty() : Optional.of(decoder.takeBlock());
    }

    @Override
    public void close() {
        // The INSERT owns the decoder and the stream.
    }
}
