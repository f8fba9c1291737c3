package dev.penstock.internal.parts.parquet;

import com.google.common.collect.Iterables;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;

/**
 * Where the column chunks of one array or map lie in a file of {@link ParquetWriter}.
 *
 * @param elementTypes the type of each leaf
 * @param rowGroups for each row group, the chunk of each leaf, and last that of a column outside any list. A page's header
 *     counts values, so only that column's headers tell at which rows the pages end
 */
record ListChunks(List<Type> elementTypes, List<ParquetSchema.Leaf> leaves, List<List<ChunkExtent>> rowGroups) {
    /** Those that {@link ListColumnReader} can read, by the index of their field. */
    static Map<Integer, ListChunks> allOf(FileMetaData footer, List<Field> fields) throws IOException {
        if (fields.stream().allMatch(field -> elementTypes(field.type()).isEmpty())) {
            return Map.of();
        }
        ParquetSchema layout = ParquetSchema.expectedIn(footer, fields);
        int flatLeaf = Iterables.indexOf(layout.leaves(), leaf -> leaf.depth() == 0);
        if (flatLeaf < 0 || !ParquetReader.hasLayout(footer, layout)) {
            return Map.of();
        }
        Map<Integer, ListChunks> found = new HashMap<>();
        for (int field = 0; field < fields.size(); field++) {
            List<Type> types = elementTypes(fields.get(field).type());
            if (!types.isEmpty()) {
                int first = layout.leafOf(field);
                int end = first + types.size();
                List<List<ChunkExtent>> rowGroups = footer.getRow_groups().stream()
                        .map(group ->
                                extents(group, IntStream.concat(IntStream.range(first, end), IntStream.of(flatLeaf))))
                        .toList();
                found.put(
                        field, new ListChunks(types, List.copyOf(layout.leaves().subList(first, end)), rowGroups));
            }
        }
        return found;
    }

    private static List<ChunkExtent> extents(RowGroup group, IntStream leaves) {
        return leaves.mapToObj(
                        leaf -> ChunkExtent.of(group.getColumns().get(leaf).getMeta_data()))
                .toList();
    }

    /** None unless the type is an array or a map of values that are neither NULL nor containers. */
    private static List<Type> elementTypes(Type type) {
        List<Type> types = type instanceof MapType map
                ? List.of(map.key(), map.value())
                : type instanceof ArrayType array ? List.of(array.element()) : List.of();
        return types.stream()
                        .anyMatch(each ->
                                Types.storesNulls(each) || Types.valueType(each).isContainer())
                ? List.of()
                : types;
    }

    /** About how much of the heap this takes. */
    long sizeBytes() {
        return 500 + 150L * rowGroups.size();
    }
}
