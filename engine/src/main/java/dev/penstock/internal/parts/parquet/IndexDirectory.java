package dev.penstock.internal.parts.parquet;

import com.google.common.base.Splitter;
import com.google.common.io.CountingOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;

/**
 * Says where in a file the skip indexes of each row group lie. Their bytes follow the row group's own, where other readers never
 * look. The footer's key-value metadata has an entry for each index, such as {@code 900+64,7200+128 7328+64,}: the offsets and
 * lengths of the first row group's one piece, of the second's two, and of none for the third.
 */
public final class IndexDirectory {
    private static final String KEY_PREFIX = "penstock.index.";

    public record Extent(long offset, int length) {}

    private final Map<String, List<List<Extent>>> extents = new TreeMap<>();

    static IndexDirectory of(FileMetaData footer) {
        IndexDirectory directory = new IndexDirectory();
        for (KeyValue entry : Objects.requireNonNullElse(footer.getKey_value_metadata(), List.<KeyValue>of())) {
            if (entry.getKey().startsWith(KEY_PREFIX)) {
                directory.extents.put(
                        entry.getKey().substring(KEY_PREFIX.length()),
                        Splitter.on(',')
                                .splitToStream(entry.getValue())
                                .map(IndexDirectory::parse)
                                .toList());
            }
        }
        return directory;
    }

    private static List<Extent> parse(String pieces) {
        return Splitter.on(' ')
                .omitEmptyStrings()
                .splitToStream(pieces)
                .map(piece -> piece.split("[+]", 2))
                .map(numbers -> new Extent(Long.parseLong(numbers[0]), Integer.parseInt(numbers[1])))
                .toList();
    }

    /** Writes the pieces that each index has for the next row group. */
    void append(Map<String, List<byte[]>> indexes, CountingOutputStream file) throws IOException {
        for (Map.Entry<String, List<byte[]>> index : indexes.entrySet()) {
            List<Extent> written = new ArrayList<>();
            for (byte[] piece : index.getValue()) {
                written.add(new Extent(file.getCount(), piece.length));
                file.write(piece);
            }
            extents.computeIfAbsent(index.getKey(), unused -> new ArrayList<>()).add(written);
        }
    }

    FileMetaData addTo(FileMetaData footer) {
        extents.forEach((key, rowGroups) -> footer.addToKey_value_metadata(new KeyValue(KEY_PREFIX + key)
                .setValue(rowGroups.stream().map(IndexDirectory::print).collect(Collectors.joining(",")))));
        return footer;
    }

    private static String print(List<Extent> pieces) {
        return pieces.stream()
                .map(piece -> piece.offset() + "+" + piece.length())
                .collect(Collectors.joining(" "));
    }

    public boolean has(String key) {
        return extents.containsKey(key);
    }

    /** None if the index says nothing about the row group. */
    public List<Extent> extents(String key, int rowGroup) {
        List<List<Extent>> rowGroups = extents.get(key);
        return rowGroups == null ? List.of() : rowGroups.get(rowGroup);
    }

    /** What an index takes of the file. */
    public long storedBytes(String key) {
        return extents.getOrDefault(key, List.of()).stream()
                .flatMap(List::stream)
                .mapToLong(Extent::length)
                .sum();
    }

    long sizeBytes() {
        long rowGroupBytes = 64;
        return extents.values().stream()
                .mapToLong(rowGroups -> rowGroupBytes * (4 + rowGroups.size()))
                .sum();
    }
}
