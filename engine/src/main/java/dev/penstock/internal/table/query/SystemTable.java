package dev.penstock.internal.table.query;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Maps;
import dev.penstock.internal.base.column.Bits128Column;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.meta.access.Principal;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.Definition;
import dev.penstock.internal.sql.syntax.Definition.TableDefinition;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.input.BlockInput;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table of the database {@code system}. Unless it is a log, its rows are made for each query, boxed as {@link Column} describes, and a column only if it is read. */
public record SystemTable(String name, List<Field> fields, Function<Reading, TableInput> rows) {
    /** What the rows may depend on. Most tables need not look at the user, since a {@code SystemTableRule} filters their rows. */
    public record Reading(Snapshot snapshot, Settings settings, Principal user) {}

    /** How the table shows in SHOW CREATE and in the system tables themselves. */
    public Table asTable() {
        String engine = Arrays.stream(name.split("_", -1))
                .map(word -> word.substring(0, 1).toUpperCase(Locale.ROOT) + word.substring(1))
                .collect(joining("", "System", ""));
        EngineClause clause = EngineClause.of(engine);
        Definition definition =
                new TableDefinition(fields.stream().map(ColumnDeclaration::of).toList(), clause, "");
        return new Table(new UUID(0, 0), new TableName(Database.SYSTEM, name), definition, Instant.EPOCH);
    }

    /** Only for a table that a {@link Builder} has built. A column is computed when it is first asked for, since some read files. */
    public List<Map<String, @Nullable Object>> namedRows(Snapshot snapshot) {
        BlockInput input = (BlockInput) rows.apply(new Reading(snapshot, QuerySettings.defaults(), Principal.SERVER));
        Set<String> names = fields.stream().map(Field::name).collect(Collectors.toSet());
        return IntStream.range(0, input.block(List.of()).rowCount())
                .mapToObj(row -> namedRow(input, names, row))
                .toList();
    }

    @SuppressWarnings("NullAway") // It does not see that Guava's function may return null.
    private static Map<String, @Nullable Object> namedRow(BlockInput input, Set<String> names, int row) {
        return Maps.<String, @Nullable Object>asMap(
                names, name -> input.block(List.of(name)).column(0).get(row));
    }

    /** A column, and how to get its value from the thing that a row describes. */
    private record Attribute<T>(Field field, Function<T, @Nullable Object> value) {}

    /** Declares a table column by column, with values in plain Java types. */
    public static final class Builder<T> {
        private final List<Attribute<T>> attributes = new ArrayList<>();

        public Builder<T> column(String name, String type, Function<T, @Nullable Object> value) {
            attributes.add(new Attribute<>(new Field(name, Parser.type(type)), value));
            return this;
        }

        public Builder<T> text(String name, Function<T, @Nullable Object> value) {
            return column(name, "String", value);
        }

        public SystemTable build(String name, Function<Snapshot, Stream<T>> subjects) {
            return buildFor(name, reading -> subjects.apply(reading.snapshot()));
        }

        /** For rows that depend on the settings or the user of the query. */
        public SystemTable buildFor(String name, Function<Reading, Stream<T>> subjects) {
            List<Field> fields = fields();
            return new SystemTable(name, fields, reading -> {
                List<T> rows = subjects.apply(reading).toList();
                Map<String, Column> computed = new HashMap<>();
                return new BlockInput(
                        fields.stream().map(ColumnDeclaration::of).toList(),
                        List.of(),
                        rows.size(),
                        column -> computed.computeIfAbsent(column, unused -> values(column, rows)));
            });
        }

        public List<Field> fields() {
            return attributes.stream().map(Attribute::field).toList();
        }

        /** With all the columns. */
        public Block block(List<T> rows) {
            return new Block(
                    fields().stream().map(field -> values(field.name(), rows)).toList(), rows.size());
        }

        private Column values(String name, List<T> rows) {
            Attribute<T> attribute = attributes.stream()
                    .filter(each -> each.field().name().equals(name))
                    .findFirst()
                    .orElseThrow();
            Type type = attribute.field().type();
            Column column = Column.of(type);
            rows.forEach(row -> column.append(boxed(type, attribute.value().apply(row))));
            return column;
        }

        private static @Nullable Object boxed(Type type, @Nullable Object value) {
            if (value instanceof List<?> elements && type instanceof ArrayType array) {
                return elements.stream()
                        .<@Nullable Object>map(element -> boxed(array.element(), element))
                        .toList();
            }
            if (value instanceof Instant time) {
                long ticks = ((ZonedType) type.bare()).ticksPerSecond();
                return time.getEpochSecond() * ticks + time.getNano() * ticks / 1_000_000_000;
            }
            if (value instanceof String name && type.bare() instanceof EnumType choices) {
                return choices.elements().stream()
                        .filter(element -> element.name().equals(name))
                        .map(element -> (long) element.value())
                        .findFirst()
                        .orElseThrow();
            }
            if (value instanceof UUID id) {
                return Bits128Column.boxed(id);
            }
            if (value instanceof Boolean truth) {
                return truth ? 1L : 0L;
            }
            if (value instanceof Integer number) {
                return number.longValue();
            }
            return value instanceof String text ? Bytes.of(text) : value;
        }
    }
}
