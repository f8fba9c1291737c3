package dev.penstock.internal.table.file;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FileSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.LowCardinalityType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.text.ValueParsers;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The columns whose values follow from a file's path: {@code _path}, {@code _file}, and the {@code key=value} directories of Hive. */
final class FilePathColumns {

    private static final Type TEXT = new LowCardinalityType(SimpleType.STRING);
    private static final Field PATH = new Field("_path", TEXT);
    private static final Field FILE = new Field("_file", TEXT);
    private static final Pattern DIRECTORY = Pattern.compile("(?:^|(?<=/))([^/=]+)=([^/]*)/");
    private static final String HIVE_NULL = "__HIVE_DEFAULT_PARTITION__";

    private final Settings settings;
    private final List<Field> keys;

    /** A key counts if every file has it. */
    FilePathColumns(List<FileStore.Entry> files, Settings settings) {
        this.settings = settings;
        Map<String, List<String>> values = new TreeMap<>();
        if (settings.get(FileSettings.HIVE_PARTITIONING)) {
            files.forEach(file -> directories(file)
                    .forEach((key, value) -> values.computeIfAbsent(key, unused -> new ArrayList<>())
                            .add(value)));
        }
        keys = values.entrySet().stream()
                .filter(key -> key.getValue().size() == files.size())
                .map(key -> new Field(key.getKey(), type(key.getValue())))
                .toList();
    }

    private static Map<String, String> directories(FileStore.Entry file) {
        return DIRECTORY
                .matcher(file.shown())
                .results()
                .collect(Collectors.toMap(found -> found.group(1), found -> found.group(2), (outer, inner) -> inner));
    }

    private static Type type(List<String> values) {
        if (values.stream().allMatch(value -> value.matches("-?[0-9]{1,18}"))) {
            return IntegerType.INT64;
        }
        return values.stream().allMatch(value -> value.matches("(19[7-9][0-9]|20[0-9]{2})-[0-9]{2}-[0-9]{2}"))
                ? SimpleType.DATE
                : TEXT;
    }

    /** Hive's, with their inferred types. */
    List<Field> keys() {
        return keys;
    }

    List<Field> all() {
        return Stream.concat(Stream.of(PATH, FILE), keys.stream()).toList();
    }

    boolean isKey(String column) {
        return keys.stream().anyMatch(key -> key.name().equals(column));
    }

    /** The column is one of {@link #all}. A structure may have given a key another type. */
    @Nullable
    Object value(Field column, FileStore.Entry file) {
        if (!isKey(column.name())) {
            return Bytes.of(column.equals(PATH) ? file.path() : FileExtensions.name(file.path()));
        }
        String text = Objects.requireNonNull(directories(file).get(column.name()));
        try {
            return text.equals(HIVE_NULL) && column.type().isNullable()
                    ? null
                    : ValueParsers.forInput(column.type(), settings).parseBoxed(column.type(), Bytes.of(text));
        } catch (DataException e) {
            throw e.within("The directory " + column.name() + "=" + text);
        }
    }
}
