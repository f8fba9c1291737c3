package dev.penstock.internal.table.dictionary;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.setting.MemoryBudget;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.exec.duckdb.ResultCursor;
import dev.penstock.internal.format.Decoder;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.InputFormat;
import dev.penstock.internal.sql.analyze.ValuesExpressions;
import dev.penstock.internal.sql.context.PlanInput;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.function.Dictionary;
import dev.penstock.internal.sql.function.DictionaryStructure;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.table.input.BlockInput;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reads the rows of a dictionary or a Join table into memory, within the limits on their size. */
record DictionaryLoader(DictionaryStructure structure) {
    private static final long MAXIMUM_ROWS = 100_000_000;
    private static final int DECODED_ROWS = 65_536;
    private static final long DECODED_BYTES = 8L << 20;

    /** A dictionary as a table. If it could not be loaded, a query over it can be planned, and fails when it runs. */
    static TableInput input(Dictionary dictionary) {
        List<Field> fields = dictionary.structure().fields();
        Optional<PenstockException> failure = dictionary.failure();
        if (failure.isEmpty()) {
            return BlockInput.of(fields, dictionary.rows());
        }
        Term.Variable number = Term.Variable.fresh(IntegerType.UINT64);
        ColumnKernel fails = input -> {
            throw failure.get();
        };
        Relation none =
                new Relation.Filter(new Relation.Numbers(number, 0, 1), Terms.kernel(IntegerType.UINT8, fails, number));
        // The columns fail too. From constants, DuckDB could conclude that no row matches, and never run the filter.
        return new PlanInput(Plan.of(
                none,
                fields.stream().map(Field::name).toList(),
                fields.stream()
                        .map(field -> Terms.kernel(field.type(), fails, number))
                        .toList()));
    }

    /** The structure's fields, which the input gives by name. */
    Plan plan(TableInput rows) {
        List<Term> values = new ArrayList<>();
        for (Field field : structure.fields()) {
            if (rows.columns().stream().noneMatch(column -> column.name().equals(field.name()))) {
                throw new PenstockException(
                        ErrorCode.UNKNOWN_IDENTIFIER,
                        "The source of the dictionary has no column " + SqlQuoting.name(field.name()));
            }
            values.add(Casts.to(field.type(), rows.variable(field.name())));
        }
        return Plan.of(
                rows.relation(), structure.fields().stream().map(Field::name).toList(), values);
    }

    Block read(Plan plan, QueryContext context) {
        try (ResultCursor cursor = context.executor().open(plan)) {
            long limitBytes = MemoryBudget.DICTIONARY.bytes();
            return requireFits(cursor.next(
                            Math.min(MAXIMUM_ROWS, limitBytes / Dictionary.indexBytesPerRow(structure)) + 1,
                            limitBytes + 1)
                    .orElseGet(() -> Block.ofRows(plan.fields(), List.of())));
        }
    }

    Block read(InputFormat format, InputStream input, QueryContext context) throws IOException {
        Block rows = Block.ofRows(structure.fields(), List.of());
        try (Decoder decoder = format.decoder(
                InputField.of(structure.fields()),
                context.settings(),
                new ValuesExpressions(context),
                context.schemas())) {
            for (boolean more = true; more; ) {
                context.job().requireNotCancelled();
                more = decoder.decodeStream(input, DECODED_ROWS, DECODED_BYTES);
                Block block = decoder.takeBlock();
                for (int i = 0; i < structure.fields().size(); i++) {
                    rows.column(i).addAll(block.column(i), 0, block.rowCount());
                }
                rows = requireFits(new Block(rows.columns(), rows.rowCount() + block.rowCount()));
            }
        }
        return rows;
    }

    private Block requireFits(Block rows) {
        long limitBytes = MemoryBudget.DICTIONARY.bytes();
        if (rows.rowCount() > MAXIMUM_ROWS
                || rows.sizeBytes() + (long) rows.rowCount() * Dictionary.indexBytesPerRow(structure) > limitBytes) {
            throw new PenstockException(
                    ErrorCode.MEMORY_LIMIT_EXCEEDED,
                    "It does not fit in memory: it may have %d rows and take %d MiB. Use a JOIN, or raise -Xmx"
                            .formatted(MAXIMUM_ROWS, limitBytes >> 20));
        }
        return rows;
    }
}
