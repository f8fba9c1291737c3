package dev.penstock.internal.parts.parquet;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.dynamic.JsonBuckets;
import dev.penstock.internal.base.dynamic.ShreddedDocuments;
import dev.penstock.internal.base.dynamic.ShreddedPath;
import dev.penstock.internal.base.dynamic.Shredding;
import dev.penstock.internal.sql.plan.BlockSource;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.IntStream;

/** Turns the blocks of a file that has shredded paths into blocks of the table's fields. */
final class AssembledBlocks implements BlockSource {
    private final BlockSource file;
    private final int fieldCount;
    private final SortedMap<Integer, List<ShreddedPath>> paths;

    /** Assembling adds the paths' names to each row, so a page may have to be cut to stay near its size. */
    private final int mostRows;

    private Block page = new Block(List.of(), 0);
    private int nextRow;

    AssembledBlocks(BlockSource file, int fieldCount, Shredding shredding) {
        this.file = file;
        this.fieldCount = fieldCount;
        this.paths = shredding.byColumn();
        int nameBytes = shredding.paths().stream()
                .mapToInt(each -> JsonBuckets.marker(each.path()).length())
                .sum();
        this.mostRows = 1 + ParquetWriter.PAGE_BYTES / nameBytes;
    }

    @Override
    public Optional<Block> next() {
        if (nextRow == page.rowCount()) {
            Optional<Block> next = file.next();
            if (next.isEmpty()) {
                return next;
            }
            page = next.get();
            nextRow = 0;
        }
        int first = nextRow;
        nextRow = Math.min(page.rowCount(), first + mostRows);
        return Optional.of(assembled(
                nextRow - first == page.rowCount()
                        ? page
                        : page.take(IntStream.range(first, nextRow).toArray())));
    }

    private Block assembled(Block rows) {
        List<Column> columns = new ArrayList<>(rows.columns().subList(0, fieldCount));
        Iterator<Column> values = rows.columns().listIterator(fieldCount);
        paths.forEach((column, own) -> {
            List<Column> shredded = new ArrayList<>(List.of(columns.get(column)));
            own.forEach(unused -> shredded.add(values.next()));
            columns.set(column, new ShreddedDocuments(own).assemble(shredded));
        });
        return new Block(columns, rows.rowCount());
    }

    @Override
    public void close() {
        file.close();
    }
}
