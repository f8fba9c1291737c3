package dev.penstock.internal.table.file;

import com.google.common.io.Closer;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.table.input.BlockInput;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import dev.penstock.spi.TimeZones;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.io.function.IORunnable;
import org.jspecify.annotations.Nullable;

/** The files of one INSERT: one for all rows, or one for each value of PARTITION BY. None is published until all are whole. */
public final class FileWriter implements AutoCloseable {

    private static final int MAXIMUM_FILES = 1000;

    /** A value comes from the data, and must neither lead to another directory nor make a name that cannot be read. */
    private static final Pattern UNFIT_VALUE = Pattern.compile("[{}*?\\p{Cntrl}]|(^|/)\\.{1,2}(/|$)|^/");

    private final Table structure;
    private final @Nullable Expression partitionBy;
    private final OutputFile.Factory factory;
    private final QueryContext context;
    private final Map<Optional<String>, OutputFile> files = new LinkedHashMap<>();
    private final Closer closer = Closer.create();

    FileWriter(Table structure, @Nullable Expression partitionBy, OutputFile.Factory factory, QueryContext context) {
        this.structure = structure;
        this.partitionBy = partitionBy;
        this.factory = factory;
        this.context = context;
    }

    /** The blocks have its stored columns. */
    public Table structure() {
        return structure;
    }

    public void add(Block block) {
        writing(() -> {
            if (partitionBy == null) {
                file(Optional.empty()).write(block);
            } else {
                split(block, partitionBy);
            }
        });
    }

    /** The values go through DuckDB together with their keys, since it may give the rows in another order. */
    private void split(Block block, Expression key) throws IOException {
        BlockInput input = BlockInput.of(structure, block);
        Expression text = Expression.FunctionCall.of(
                "ifNull",
                key.place(),
                Expression.FunctionCall.of("toString", key.place(), key),
                Expression.Literal.of("NULL"));
        List<Term> terms = new ArrayList<>(Analyzer.expressionsInCurrentZone(List.of(text), input, context));
        structure.storedFields().forEach(field -> terms.add(input.variable(field.name())));
        Block keyed = context.executor().collect(Plan.of(input.relation(), terms));
        Map<String, IntStream.Builder> partitions = new LinkedHashMap<>();
        for (int row = 0; row < keyed.rowCount(); row++) {
            partitions
                    .computeIfAbsent(String.valueOf(keyed.column(0).get(row)), unused -> IntStream.builder())
                    .add(row);
        }
        Block values = keyed.slice(1, block.columns().size());
        for (Map.Entry<String, IntStream.Builder> partition : partitions.entrySet()) {
            file(Optional.of(partition.getKey()))
                    .write(values.take(partition.getValue().build().toArray()));
        }
    }

    private OutputFile file(Optional<String> partition) throws IOException {
        OutputFile file = files.get(partition);
        if (file == null) {
            partition.ifPresent(this::requireFit);
            file = closer.register(new OutputFile(factory, partition, structure.storedFields()));
            files.put(partition, file);
        }
        return file;
    }

    private void requireFit(String value) {
        if (files.size() == MAXIMUM_FILES) {
            throw new PenstockException(
                    ErrorCode.TOO_MANY_PARTS,
                    "An INSERT may write %d files. Use a coarser PARTITION BY, or several INSERTs"
                            .formatted(MAXIMUM_FILES));
        }
        if (UNFIT_VALUE.matcher(value).find()) {
            throw new DataException(
                    ErrorCode.CANNOT_PARSE_TEXT,
                    "The value %s of PARTITION BY cannot be part of a path. Wrap the key in encodeURLComponent or hex"
                            .formatted(SqlQuoting.string(value)));
        }
    }

    /** Without PARTITION BY, no rows make a file too. */
    public void publish() {
        writing(() -> {
            if (partitionBy == null) {
                file(Optional.empty());
            }
            for (OutputFile file : files.values()) {
                file.finish();
            }
        });
        int published = 0;
        try {
            for (OutputFile file : files.values()) {
                context.job().requireNotCancelled();
                writing(file::publish);
                published++;
            }
        } catch (PenstockException e) {
            throw published == 0
                    ? e
                    : new PenstockException(
                            e.errorCode(),
                            "%s. %d of the %d files had been written, and stay"
                                    .formatted(e.getMessage(), published, files.size()),
                            e);
        }
    }

    private void writing(IORunnable work) {
        try (TimeZones.Scope unused = TimeZones.enter(QuerySettings.timeZone(context.settings()))) {
            work.run();
        } catch (IOException e) {
            throw new PenstockException(ErrorCode.CANNOT_WRITE_TO_FILE, "Cannot write the file: " + e, e);
        }
    }

    @Override
    public void close() {
        writing(closer::close);
    }
}
