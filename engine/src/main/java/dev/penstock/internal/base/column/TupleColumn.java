package dev.penstock.internal.base.column;

import static java.util.Objects.requireNonNull;

import java.security.MessageDigest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A column for each element of a tuple. Adding to all of them adds a row. */
public record TupleColumn(List<Column> elements) implements Column {
    @Override
    public int size() {
        return elements.get(0).size();
    }

    @Override
    public long sizeBytes() {
        return elements.stream().mapToLong(Column::sizeBytes).sum();
    }

    @Override
    public List<@Nullable Object> get(int row) {
        return elements.stream()
                .<@Nullable Object>map(element -> element.get(row))
                .toList();
    }

    @Override
    public void append(@Nullable Object value) {
        List<?> values = (List<?>) requireNonNull(value);
        for (int i = 0; i < elements.size(); i++) {
            elements.get(i).append(values.get(i));
        }
    }

    @Override
    public void addAll(Column source, int from, int to) {
        for (int i = 0; i < elements.size(); i++) {
            elements.get(i).addAll(((TupleColumn) source).elements.get(i), from, to);
        }
    }

    @Override
    public void expectGrowth(double factor) {
        elements.forEach(element -> element.expectGrowth(factor));
    }

    @Override
    public void truncate(int rows) {
        elements.forEach(element -> element.truncate(rows));
    }

    @Override
    public TupleColumn take(int[] rows) {
        return new TupleColumn(
                elements.stream().map(element -> element.take(rows)).toList());
    }

    @Override
    public void digest(MessageDigest digest) {
        elements.forEach(element -> element.digest(digest));
    }
}
