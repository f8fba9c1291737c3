package dev.penstock.internal.parts.parquet;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.dynamic.DynamicValues;
import dev.penstock.internal.base.dynamic.ShreddedPath;
import dev.penstock.internal.base.dynamic.Shredding;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;

/**
 * Keeps a {@link Shredding} in a footer's key-value metadata. Each path has an entry such as {@code penstock.path.3.http.status},
 * for a path of the fourth column. Its value is the header that a Dynamic has for the path's type, and a plus if the path is mixed.
 */
final class ShreddingMetadata {
    private static final String KEY_PREFIX = "penstock.path.";
    private static final String MIXED = "+";

    private ShreddingMetadata() {}

    static FileMetaData addTo(FileMetaData footer, Shredding shredding) {
        for (ShreddedPath each : shredding.paths()) {
            footer.addToKey_value_metadata(new KeyValue(KEY_PREFIX + each.column() + "." + each.path())
                    .setValue(DynamicValues.header(each.type())
                            + (shredding.mixed().contains(each) ? MIXED : "")));
        }
        return footer;
    }

    static Shredding of(FileMetaData footer) {
        List<ShreddedPath> paths = new ArrayList<>();
        Set<ShreddedPath> mixed = new HashSet<>();
        for (KeyValue entry : Objects.requireNonNullElse(footer.getKey_value_metadata(), List.<KeyValue>of())) {
            if (entry.getKey().startsWith(KEY_PREFIX)) {
                String[] key = entry.getKey().substring(KEY_PREFIX.length()).split("[.]", 2);
                ShreddedPath path = new ShreddedPath(
                        Integer.parseInt(key[0]), key[1], DynamicValues.typeOf(Bytes.of(entry.getValue())));
                paths.add(path);
                if (entry.getValue().endsWith(MIXED)) {
                    mixed.add(path);
                }
            }
        }
        return paths.isEmpty() ? Shredding.NONE : new Shredding(paths, mixed);
    }
}
