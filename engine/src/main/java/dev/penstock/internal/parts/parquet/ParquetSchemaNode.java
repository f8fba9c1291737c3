package dev.penstock.internal.parts.parquet;

import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.SchemaElement;

/**
 * A field in the schema tree of a Parquet file.
 *
 * @param column for a leaf, its position among the chunks of a row group
 * @param levelKinds how many of the two kinds of level, repetition and definition, its pages have
 */
record ParquetSchemaNode(SchemaElement element, List<ParquetSchemaNode> children, int column, int levelKinds) {
    private static final int MAXIMUM_DEPTH = 200;

    /** A footer lists the fields depth first. */
    static ParquetSchemaNode of(List<SchemaElement> elements) throws IOException {
        return new Builder(elements.iterator()).node(0, 0);
    }

    private static final class Builder {
        private final Iterator<SchemaElement> elements;
        private int columns;

        Builder(Iterator<SchemaElement> elements) {
            this.elements = elements;
        }

        ParquetSchemaNode node(int depth, int outerLevelKinds) throws IOException {
            if (!elements.hasNext() || depth > MAXIMUM_DEPTH) {
                throw new IOException("its schema lacks fields, or nests deeper than " + MAXIMUM_DEPTH + " levels");
            }
            SchemaElement element = elements.next();
            if (element.isSetLogicalType() && element.getLogicalType().getSetField() == null) {
                // A logical type that is newer than the library cannot be written again. The physical one remains.
                element.unsetLogicalType();
            }
            FieldRepetitionType repetition = depth == 0 ? FieldRepetitionType.REQUIRED : element.getRepetition_type();
            int levelKinds = Math.max(
                    outerLevelKinds,
                    repetition == FieldRepetitionType.REPEATED
                            ? 2
                            : repetition == FieldRepetitionType.OPTIONAL ? 1 : 0);
            List<ParquetSchemaNode> children = new ArrayList<>();
            for (int i = 0; i < element.getNum_children(); i++) {
                children.add(node(depth + 1, levelKinds));
            }
            ParquetSchemaNode node =
                    new ParquetSchemaNode(element, children, isLeaf(element) ? columns++ : -1, levelKinds);
            if (node.isMap()
                    && children.size() == 1
                    && children.get(0).children().size() == 1) {
                // A map may lack values. DuckDB refuses that, and ClickHouse reads it as the plain group that it is.
                element.unsetConverted_type();
                element.unsetLogicalType();
                children.get(0).element().unsetConverted_type();
            }
            return node;
        }
    }

    private static boolean isLeaf(SchemaElement element) {
        return element.isSetType() && element.getNum_children() == 0;
    }

    List<ParquetSchemaNode> leaves() {
        return all().filter(node -> isLeaf(node.element())).toList();
    }

    /** As a footer lists them. */
    List<SchemaElement> elements() {
        return all().map(node -> node.children().isEmpty()
                        ? node.element()
                        : node.element().setNum_children(node.children().size()))
                .toList();
    }

    private Stream<ParquetSchemaNode> all() {
        return Stream.concat(Stream.of(this), children.stream().flatMap(ParquetSchemaNode::all));
    }

    /**
     * Without the fields that none of these columns can be read from. Names match in any case unless one matches exactly,
     * and a dot leads into a struct. If nothing matches, all stays, so that the reader can say what the file has.
     */
    ParquetSchemaNode narrowedTo(List<Field> wanted) {
        if (isMap()) {
            return this;
        }
        if (isList() && children.size() == 1) {
            ParquetSchemaNode repeated = children.get(0);
            return repeated.isListWrapper()
                    ? with(List.of(
                            repeated.with(List.of(repeated.children().get(0).narrowedTo(wanted)))))
                    : this;
        }
        List<ParquetSchemaNode> kept = new ArrayList<>();
        for (ParquetSchemaNode child : children) {
            List<Field> own = wanted.stream()
                    .filter(field -> leadsInto(field.name(), child))
                    .toList();
            if (!own.isEmpty()) {
                kept.add(child.narrowedFor(own));
            }
        }
        return kept.isEmpty() ? this : with(kept);
    }

    /** Whether a column can be read from one of the fields. */
    boolean has(Field column) {
        return children.stream().anyMatch(child -> leadsInto(column.name(), child));
    }

    private boolean leadsInto(String name, ParquetSchemaNode child) {
        if (name.equalsIgnoreCase(child.name())) {
            return name.equals(child.name())
                    || children.stream().noneMatch(other -> other.name().equals(name));
        }
        return name.regionMatches(true, 0, child.name() + ".", 0, child.name().length() + 1);
    }

    /** The names of these columns start with this field's. Only a named tuple or a dotted name wants less than all. */
    private ParquetSchemaNode narrowedFor(List<Field> columns) {
        List<Field> inner = new ArrayList<>();
        for (Field column : columns) {
            if (column.name().length() > name().length()) {
                inner.add(new Field(column.name().substring(name().length() + 1), column.type()));
            } else if (innermost(column.type()) instanceof TupleType tuple && tuple.isNamed()) {
                inner.addAll(tuple.fields());
            } else {
                return this;
            }
        }
        return narrowedTo(inner);
    }

    private static Type innermost(Type type) {
        return type.bare() instanceof ArrayType array ? innermost(array.element()) : type.bare();
    }

    /** In the older forms of a list, the repeated field is the element itself, and its shape decides how it is read. */
    boolean isListWrapper() {
        return children.size() == 1 && !name().equals("array") && !name().endsWith("_tuple");
    }

    boolean isList() {
        return element.getConverted_type() == ConvertedType.LIST
                || (element.isSetLogicalType() && element.getLogicalType().isSetLIST());
    }

    boolean isMap() {
        return element.getConverted_type() == ConvertedType.MAP
                || element.getConverted_type() == ConvertedType.MAP_KEY_VALUE
                || (element.isSetLogicalType() && element.getLogicalType().isSetMAP());
    }

    String name() {
        return element.getName();
    }

    private ParquetSchemaNode with(List<ParquetSchemaNode> others) {
        return new ParquetSchemaNode(element, others, column, levelKinds);
    }
}
