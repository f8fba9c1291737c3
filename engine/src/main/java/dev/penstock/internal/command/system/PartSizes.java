package dev.penstock.internal.command.system;

import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.parts.parquet.PartFooter;
import dev.penstock.internal.parts.replica.PartStore;
import dev.penstock.internal.table.definition.PartSchema;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToLongBiFunction;
import java.util.stream.IntStream;
import org.slf4j.LoggerFactory;

/** The sizes that the footers of parts give. A part that this node cannot read counts as empty, so that it can still be listed. */
record PartSizes(PartStore files) {
    long uncompressedBytes(Table table, Part part) {
        PartSchema schema = PartSchema.of(table, part.schemaVersion());
        return footer(part, schema)
                .map(footer -> IntStream.range(0, schema.fields().size())
                        .mapToLong(footer::uncompressedBytes)
                        .sum())
                .orElse(0L);
    }

    /** The sum of a measure of one column over the parts that hold it. */
    long ofColumn(Table table, String column, List<Part> parts, ToLongBiFunction<PartFooter, Integer> measure) {
        Function<Part, PartSchema> schemas = PartSchema.byPart(table);
        long total = 0;
        for (Part part : parts) {
            PartSchema schema = schemas.apply(part);
            Integer position = schema.positions().get(column);
            if (position != null) {
                total += footer(part, schema)
                        .map(footer -> measure.applyAsLong(footer, position))
                        .orElse(0L);
            }
        }
        return total;
    }

    private Optional<PartFooter> footer(Part part, PartSchema schema) {
        try {
            return files.isAvailable(part) ? Optional.of(files.footer(part, schema.fields())) : Optional.empty();
        } catch (PenstockException e) {
            LoggerFactory.getLogger(PartSizes.class).debug("The sizes of part {} are unknown", part.name(), e);
            return Optional.empty();
        }
    }
}
