package dev.penstock.internal.ingest.topic;

import static dev.penstock.internal.ingest.config.KafkaVirtualColumn.ERROR;
import static dev.penstock.internal.ingest.config.KafkaVirtualColumn.RAW_MESSAGE;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.format.Decoder;
import dev.penstock.internal.ingest.config.KafkaVirtualColumn;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.table.input.BlockInput;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of the table function {@code kafkaSample}. A message that does not decode fails no query: it gives one row of
 * defaults, with its error. Every row has its message as it is.
 */
final class KafkaSampleRows {
    /** A small message can decode to many rows, and each row repeats its message. */
    private static final long MAXIMUM_BYTES = 64L << 20;

    private static final Field FORMAT = new Field("_format", SimpleType.STRING);

    private final MessageFormat decoding;
    private final List<Field> virtualFields = Stream.concat(
                    KafkaVirtualColumn.fields().stream(), Stream.of(RAW_MESSAGE.field(), ERROR.field(), FORMAT))
            .toList();
    private final List<Column> declared;
    private final List<Column> virtual = columns(virtualFields);
    private int rowCount;

    private KafkaSampleRows(MessageFormat decoding) {
        this.decoding = decoding;
        this.declared = columns(decoding.fields());
    }

    static TableInput of(TopicSample sample, MessageFormat decoding) {
        KafkaSampleRows rows = new KafkaSampleRows(decoding);
        try (Decoder decoder = decoding.decoder()) {
            sample.entries().stream().takeWhile(entry -> rows.hasRoom()).forEach(entry -> rows.add(entry, decoder));
        }
        return rows.input();
    }

    private static List<Column> columns(List<Field> fields) {
        return fields.stream().map(field -> Column.of(field.type())).toList();
    }

    private boolean hasRoom() {
        return Stream.concat(declared.stream(), virtual.stream())
                        .mapToLong(Column::sizeBytes)
                        .sum()
                < MAXIMUM_BYTES;
    }

    private void add(TopicSample.Entry entry, Decoder decoder) {
        try {
            decoding.decode(entry.partition().topic(), entry.message(), decoder, 0);
        } catch (DataException e) {
            addRow(column -> DefaultValues.of(decoding.fields().get(column).type()), entry, e.getMessage());
            return;
        }
        Block block = decoder.takeBlock();
        IntStream.range(0, block.rowCount())
                .takeWhile(row -> hasRoom())
                .forEach(row -> addRow(column -> block.column(column).get(row), entry, ""));
    }

    private void addRow(IntFunction<@Nullable Object> values, TopicSample.Entry entry, String error) {
        for (int column = 0; column < declared.size(); column++) {
            declared.get(column).append(values.apply(column));
        }
        Iterator<Column> next = virtual.iterator();
        for (KafkaVirtualColumn column : KafkaVirtualColumn.ofEveryMessage()) {
            next.next()
                    .append(MessageFormat.virtualValue(
                            column, entry.message(), entry.partition(), TopicAddress.NAME.table()));
        }
        next.next().append(entry.message().raw());
        next.next().append(Bytes.of(error));
        next.next().append(Bytes.of(decoding.format()));
        rowCount++;
    }

    /** A declared column hides the virtual one of its name. */
    private TableInput input() {
        Map<String, Column> byName = new HashMap<>();
        for (int i = 0; i < virtual.size(); i++) {
            byName.put(virtualFields.get(i).name(), virtual.get(i));
        }
        for (int i = 0; i < declared.size(); i++) {
            byName.put(decoding.fields().get(i).name(), declared.get(i));
        }
        return new BlockInput(
                decoding.fields().stream().map(ColumnDeclaration::of).toList(),
                virtualFields,
                rowCount,
                name -> requireNonNull(byName.get(name)));
    }
}
