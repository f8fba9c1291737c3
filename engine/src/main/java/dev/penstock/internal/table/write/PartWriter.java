package dev.penstock.internal.table.write;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.concurrent.Workers;
import dev.penstock.internal.base.dynamic.ShreddedPath;
import dev.penstock.internal.base.dynamic.Shredding;
import dev.penstock.internal.base.setting.MemoryBudget;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.JsonType;
import dev.penstock.internal.exec.duckdb.ResultCursor;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.parts.parquet.ParquetWriter;
import dev.penstock.internal.parts.parquet.PartFooter;
import dev.penstock.internal.parts.replica.NewPart;
import dev.penstock.internal.parts.replica.PartStore;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.table.definition.IcebergLayout;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.internal.table.definition.PartSchema;
import dev.penstock.internal.table.index.PartIndexer;
import dev.penstock.internal.table.input.BlockInput;
import dev.penstock.internal.table.input.SequencedInput;
import dev.penstock.internal.table.projection.ProjectionBuilder;
import dev.penstock.internal.table.prune.PartBounds;
import dev.penstock.internal.table.query.PlanCache;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.FileChecksum;
import dev.penstock.spi.PartId;
import dev.penstock.spi.iceberg.IcebergField;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Writes rows of one table as sorted Parquet files, for inserts and for merges. */
public final class PartWriter {
    private static final int PIECE_ROWS = 65_536;

    private final MergeTree tree;
    private final QueryContext context;
    private final PartSortPlanner order;
    private final Supplier<Workers> workers;
    private final boolean buildsProjections;
    private final LongAdder rowsWritten = new LongAdder();
    private final Map<ShreddedPath, Double> expectedPaths = new HashMap<>();
    private List<Part> sources = List.of();

    /** For stored rows, whose rewriting gives way to consumers that are behind. */
    public PartWriter(MergeTree tree, QueryContext context) {
        this(tree, new PlanCache(), context, context.environment()::spareWorkers, true);
    }

    /** For new rows. */
    PartWriter(MergeTree tree, PlanCache plans, QueryContext context) {
        this(
                tree,
                plans,
                context,
                context.environment()::writingWorkers,
                tree.settings().get(MergeTree.PROJECTIONS_ON_INSERT));
    }

    private PartWriter(
            MergeTree tree,
            PlanCache plans,
            QueryContext context,
            Supplier<Workers> workers,
            boolean buildsProjections) {
        this.buildsProjections = buildsProjections;
        this.workers = workers;
        this.tree = tree;
        this.context = context;
        this.order = new PartSortPlanner(tree, plans, context);
    }

    /** In all files so far. Any thread may ask. */
    public long rowsWritten() {
        return rowsWritten.sum();
    }

    /** Fails as {@link #write(Block, Consumer)} would on a bad row, and writes nothing. */
    void rehearse(Block block) {
        check(block);
        context.executor().collect(order.key(tree.clause().partitionKey(), block));
        context.executor().collect(order.key(tree.clause().sortingKey(), block));
    }

    /** The rows of a block that belong in one partition. */
    public Block rowsIn(String partitionId, Block block) {
        Plan key = order.key(tree.clause().partitionKey(), block);
        return block.take(
                PartitionSplitter.split(context.executor().collect(key), PartSortPlanner.types(key)).entrySet().stream()
                        .filter(partition -> partition.getKey().id().equals(partitionId))
                        .map(Map.Entry::getValue)
                        .findAny()
                        .orElse(new int[0]));
    }

    private void check(Block block) {
        List<String> names =
                tree.table().storedFields().stream().map(Field::name).toList();
        tree.collapseRule().ifPresent(rule -> rule.check(name -> block.column(names.indexOf(name))));
        IcebergValues.require(tree.table(), block);
    }

    /** Hands over a file for each partition that a block of the table's stored columns touches. */
    void write(Block block, Consumer<NewPart> files) {
        check(block);
        Plan partitionKey = order.key(tree.clause().partitionKey(), block);
        boolean collapses = context.settings().get(QuerySettings.OPTIMIZE_ON_INSERT);
        PartitionSplitter.split(context.executor().collect(partitionKey), PartSortPlanner.types(partitionKey))
                .forEach((partition, rows) -> files.accept(write(
                        partition,
                        output -> output.sortAndAdd(
                                rows.length == block.rowCount() ? block : block.take(rows), collapses))));
    }

    /** Writes rows of one partition as they are, without collapsing them. */
    public NewPart rewrite(SequencedInput rows, Part.Partition partition) {
        return write(partition, output -> output.add(order.of(rows, false)));
    }

    /** Says that the next files are made from these parts of the table, whose volume and frequent paths of JSON they keep. */
    public void madeFrom(List<Part> parts) {
        sources = parts;
        List<Field> fields = tree.table().storedFields();
        expectedPaths.clear();
        if (fields.stream().noneMatch(field -> field.type() instanceof JsonType)) {
            return;
        }
        double rowCount = sources.stream().mapToLong(Part::rowCount).sum();
        Function<Part, PartSchema> schemas = PartSchema.byPart(tree.table());
        for (Part part : sources) {
            PartSchema schema = schemas.apply(part);
            PartFooter footer = context.parts().footer(part, schema.fields());
            Map<Integer, List<ShreddedPath>> paths = footer.shredding().byColumn();
            for (int column = 0; column < fields.size(); column++) {
                int position =
                        schema.positions().getOrDefault(fields.get(column).name(), -1);
                for (ShreddedPath each : paths.getOrDefault(position, List.of())) {
                    expectedPaths.merge(
                            new ShreddedPath(column, each.path(), each.type()),
                            footer.valueCount(each) / rowCount,
                            Double::sum);
                }
            }
        }
    }

    /** The rows must be added in the order of the key. */
    public NewPart write(Part.Partition partition, Consumer<Output> rows) {
        PartStore files = context.parts();
        PartId id = new PartId(tree.table().id(), UUID.randomUUID());
        PartIndexer indexer = new PartIndexer(
                tree.table(),
                context,
                (expression, block) -> context.executor()
                        .collect(order.key(List.of(expression), block))
                        .column(0));
        try {
            long rowCount;
            List<Part.Bounds> bounds;
            Shredding shredding;
            try (ParquetWriter file =
                    new ParquetWriter(files.create(id), tree.table().storedFields(), indexer, workers)) {
                file.shredJson(expectedPaths);
                IcebergLayout.schemaOf(tree.table())
                        .ifPresent(schema -> file.useIcebergLayout(
                                schema.columns().stream().map(IcebergField::id).toList()));
                rows.accept(new Output(file));
                rowCount = file.finish();
                bounds = PartBounds.of(tree, file);
                shredding = file.shredding();
            }
            if (buildsProjections) {
                id = new ProjectionBuilder(tree, context, workers).addTo(id, rowCount, shredding);
            }
            FileChecksum contents = files.measure(id);
            return new NewPart(
                    id,
                    tree.table().schemas().version(),
                    partition,
                    rowCount,
                    contents,
                    bounds,
                    files.disks().targetFor(tree.table(), contents.sizeBytes(), sources));
        } catch (RuntimeException | Error e) {
            files.delete(id);
            throw e;
        }
    }

    /** One part that is being written. */
    public final class Output {
        private final ParquetWriter file;

        private Output(ParquetWriter file) {
            this.file = file;
        }

        /** The plan is one of {@link PartSortPlanner}. */
        public void add(Plan sorted) {
            try (ResultCursor cursor = context.executor().open(sorted)) {
                for (Optional<Block> piece = next(cursor); piece.isPresent(); piece = next(cursor)) {
                    IcebergValues.require(tree.table(), piece.get());
                    file.write(piece.get());
                    rowsWritten.add(piece.get().rowCount());
                }
            }
        }

        private static Optional<Block> next(ResultCursor cursor) {
            return cursor.next(PIECE_ROWS, MemoryBudget.PART_SLICE.bytes());
        }

        public void sortAndAdd(Block block, boolean collapses) {
            context.executor().requireNotCancelled();
            order.pick(block, collapses)
                    .ifPresentOrElse(
                            rows -> {
                                file.write(block, rows);
                                rowsWritten.add(rows.length);
                            },
                            () -> add(order.of(BlockInput.of(tree.table(), block), collapses)));
        }
    }
}
