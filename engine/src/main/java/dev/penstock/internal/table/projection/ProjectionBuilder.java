package dev.penstock.internal.table.projection;

import com.google.common.primitives.Ints;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.concurrent.Workers;
import dev.penstock.internal.base.dynamic.Shredding;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.MemoryBudget;
import dev.penstock.internal.exec.duckdb.ResultCursor;
import dev.penstock.internal.parts.parquet.ParquetWriter;
import dev.penstock.internal.parts.parquet.ProjectionFile;
import dev.penstock.internal.parts.replica.PartStore;
import dev.penstock.internal.sql.plan.Relation.ScannedFile;
import dev.penstock.internal.table.definition.IcebergLayout;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.internal.table.definition.PartSchema;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.PartId;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/** Adds a table's projections to a new part. They lie in the part's file, so they are committed, copied and deleted with it. */
public record ProjectionBuilder(MergeTree tree, QueryContext context, Supplier<Workers> workers) {
    /** A smaller part is read about as fast as its projection would be, and is merged soon. */
    public static final long LEAST_ROWS = 65_536;

    private static final int LEAST_GROUP_ROWS = 8192;

    /** Row groups grow in a large part, so that the projection's footer stays small. */
    private static final int ROW_GROUPS = 512;

    /** Takes a finished file that nobody else knows of. Returns the id that the file has afterwards. */
    public PartId addTo(PartId part, long rowCount, Shredding shredding) {
        if (rowCount < LEAST_ROWS || tree.projections().isEmpty()) {
            return part;
        }
        PartStore files = context.parts();
        ScannedFile rows = new ScannedFile(
                files.location(part), rowCount, Optional.empty(), IcebergLayout.layoutOf(tree.table()), shredding);
        PartSchema schema = PartSchema.of(tree.table(), tree.table().schemas().version());
        List<PartId> temporary = new ArrayList<>();
        Map<String, Path> built = new TreeMap<>();
        try {
            for (TableProjection projection : TableProjection.allOf(tree.table(), context)) {
                PartId id = new PartId(part.table(), UUID.randomUUID());
                temporary.add(id);
                Path path = files.create(id);
                if (build(projection, rows, path)) {
                    built.put(projection.key(schema).orElseThrow(), path);
                }
            }
            if (built.isEmpty()) {
                return part;
            }
            PartId whole = new PartId(part.table(), UUID.randomUUID());
            ProjectionFile.embed(built, rows.path(), files.create(whole));
            return whole;
        } finally {
            temporary.forEach(files::delete);
        }
    }

    /** An expression that fails for some row must not fail the insert, or every later merge. The part then lacks the projection. */
    private boolean build(TableProjection projection, ScannedFile rows, Path path) {
        int groupRows = Math.max(LEAST_GROUP_ROWS, Ints.saturatedCast(rows.fileRows() / ROW_GROUPS));
        try (ParquetWriter file = new ParquetWriter(path, projection.fields(), groupRows, workers);
                ResultCursor cursor = context.executor().open(projection.plan(rows))) {
            for (Optional<Block> piece = next(cursor, groupRows); piece.isPresent(); piece = next(cursor, groupRows)) {
                file.write(piece.get());
            }
            file.finish();
            return true;
        } catch (DataException e) {
            LoggerFactory.getLogger(ProjectionBuilder.class)
                    .debug(
                            "A part of {} is stored without projection {}",
                            tree.table().name(),
                            projection.declaration().name(),
                            e);
            return false;
        }
    }

    private static Optional<Block> next(ResultCursor cursor, int rows) {
        return cursor.next(rows, MemoryBudget.PART_SLICE.bytes());
    }
}
