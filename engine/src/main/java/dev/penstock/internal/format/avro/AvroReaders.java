package dev.penstock.internal.format.avro;

import static dev.penstock.spi.ErrorCode.ILLEGAL_COLUMN;
import static dev.penstock.spi.ErrorCode.THERE_IS_NO_COLUMN;
import static dev.penstock.spi.ErrorCode.TYPE_MISMATCH;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.format.binary.BinaryReader;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.internal.format.binary.NestedFieldPath;
import dev.penstock.internal.format.binary.ReaderSequence;
import dev.penstock.internal.format.binary.RowSlots;
import dev.penstock.internal.format.text.ValueParser;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.Schema;

/**
 * Matches a writer's schema with the columns, and makes the reader of a row. A dot in a column's name leads into a
 * record, into a branch of a union, or into the records of an array.
 */
final class AvroReaders {
    /** The reader of a row, and whether a row takes no bytes. */
    record Plan(BinaryReader row, boolean isEmpty) {}

    private final RowSlots destination;
    private final AvroItemCounts items;
    private final AvroSkippers skippers;
    private final AvroScalars scalars;

    private AvroReaders(Schema root, RowSlots destination, AvroItemCounts items) {
        this.destination = destination;
        this.items = items;
        skippers = new AvroSkippers(items);
        scalars = new AvroScalars(destination, root.getFullName().equals(AvroWriters.ROW_NAME));
    }

    /** @throws DataException if the schema does not fit the columns, since the data chose it */
    static Plan plan(Schema root, RowSlots destination, AvroItemCounts items) {
        if (AvroSchemas.branches(root).stream().noneMatch(choice -> choice.getType() == Schema.Type.RECORD)) {
            throw new DataException(
                    TYPE_MISMATCH, "The Avro schema must be a record or a union with one, but is " + describe(root));
        }
        AvroReaders readers = new AvroReaders(root, destination, items);
        List<NestedFieldPath> members = NestedFieldPath.of(destination.slots());
        BinaryReader row =
                root.isUnion() && !isNullable(root) ? readers.rootUnion(root, members) : readers.within(root, members);
        return new Plan(row, readers.skippers.isEmpty(root));
    }

    /**
     * A topic with several kinds of event has a union of records for its schema. A column takes its field from every
     * record that has one, unless its name starts with that of a branch.
     */
    private BinaryReader rootUnion(Schema union, List<NestedFieldPath> members) {
        List<NestedFieldPath> shared = new ArrayList<>(members);
        List<List<NestedFieldPath>> taken = new ArrayList<>();
        for (Schema branch : union.getTypes()) {
            List<NestedFieldPath> own = new ArrayList<>(takeNamed(branch.getFullName(), shared));
            if (own.isEmpty()) {
                own.addAll(takeNamed(branch.getName(), shared));
            }
            taken.add(own);
        }
        shared.stream()
                .filter(member -> union.getTypes().stream().noneMatch(branch -> holds(branch, member.name())))
                .forEach(this::allowMissing);
        List<BinaryReader> branches = new ArrayList<>();
        for (Schema branch : union.getTypes()) {
            List<NestedFieldPath> own = taken.get(branches.size());
            shared.stream().filter(member -> holds(branch, member.name())).forEach(own::add);
            branches.add(rootBranch(branch, own, members));
        }
        return new AvroUnionReader(branches);
    }

    /** A kind of event that does not fit the columns makes only its own messages bad. */
    private BinaryReader rootBranch(Schema branch, List<NestedFieldPath> own, List<NestedFieldPath> members) {
        try {
            return rereading(branch, own, members);
        } catch (DataException e) {
            return input -> {
                throw e.within("Branch " + SqlQuoting.name(branch.getFullName()));
            };
        }
    }

    /** Two columns can want the same field, as {@code id} and {@code Paid.id} do. The record is then read for each. */
    private BinaryReader rereading(Schema branch, List<NestedFieldPath> own, List<NestedFieldPath> members) {
        NestedFieldPath again = own.stream()
                .filter(member -> own.stream().anyMatch(other -> !other.equals(member) && covers(member, other)))
                .findFirst()
                .orElse(null);
        if (again == null) {
            return branch(branch, own, members);
        }
        BinaryReader first = branch(branch, List.of(again), List.of());
        BinaryReader rest = rereading(
                branch,
                own.stream().filter(member -> !member.equals(again)).toList(),
                members.stream().filter(member -> member.slot() != again.slot()).toList());
        return input -> {
            int from = input.position();
            int to = from + input.remaining();
            first.read(input);
            input.reset(input.bytes(), from, to);
            rest.read(input);
        };
    }

    private static boolean covers(NestedFieldPath outer, NestedFieldPath inner) {
        return outer.name().isEmpty() || (inner.name() + ".").startsWith(outer.name() + ".");
    }

    /** Whether a column's name leads to a part of the schema. */
    private static boolean holds(Schema schema, String name) {
        return switch (schema.getType()) {
            case RECORD -> schema.getFields().stream().anyMatch(field -> leads(field.name(), field.schema(), name));
            case UNION ->
                schema.getTypes().stream()
                        .anyMatch(branch ->
                                leads(branch.getName(), branch, name) || (isNullable(schema) && holds(branch, name)));
            case ARRAY -> holds(schema.getElementType(), name);
            default -> false;
        };
    }

    private static boolean leads(String step, Schema schema, String name) {
        return name.equals(step) || (name.startsWith(step + ".") && holds(schema, name.substring(step.length() + 1)));
    }

    /** Reads a value, parts of which the members name. */
    private BinaryReader within(Schema schema, List<NestedFieldPath> members) {
        if (members.isEmpty()) {
            return skippers.of(schema);
        }
        if (schema.getType() == Schema.Type.RECORD) {
            return record(schema, members);
        }
        if (schema.isUnion()) {
            return union(schema, members);
        }
        List<NestedFieldPath> arrays = members.stream()
                .filter(member -> schema.getType() == Schema.Type.ARRAY
                        && member.slot().type().kind() == TypeKind.ARRAY)
                .toList();
        ReaderSequence sequence = new ReaderSequence(destination);
        sequence.add(
                arrays.isEmpty()
                        ? skippers.of(schema)
                        : runs(
                                within(
                                        schema.getElementType(),
                                        arrays.stream()
                                                .map(NestedFieldPath::element)
                                                .toList()),
                                skippers.isEmpty(schema.getElementType()),
                                arrays.stream().map(NestedFieldPath::slot).toList()),
                null);
        members.stream().filter(member -> !arrays.contains(member)).forEach(member -> addMissing(member, sequence));
        return sequence;
    }

    private BinaryReader record(Schema schema, List<NestedFieldPath> members) {
        ReaderSequence sequence = new ReaderSequence(destination);
        List<NestedFieldPath> left = new ArrayList<>(members);
        for (Schema.Field field : schema.getFields()) {
            add(field.schema(), takeNamed(field.name(), left), sequence);
        }
        left.forEach(member -> addMissing(member, sequence));
        return sequence;
    }

    /** Removes the member that has a name, leaving it none, or else those that continue the name after a dot. */
    private static List<NestedFieldPath> takeNamed(String name, List<NestedFieldPath> members) {
        for (int i = 0; i < members.size(); i++) {
            if (members.get(i).name().equals(name)) {
                return List.of(new NestedFieldPath("", members.remove(i).slot()));
            }
        }
        List<NestedFieldPath> inner = members.stream()
                .filter(member -> member.name().startsWith(name + "."))
                .toList();
        members.removeAll(inner);
        return inner.stream().map(member -> member.after(name)).toList();
    }

    private void add(Schema schema, List<NestedFieldPath> taken, ReaderSequence sequence) {
        if (taken.size() == 1 && taken.get(0).name().isEmpty()) {
            ColumnSlot slot = taken.get(0).slot();
            try {
                sequence.add(value(schema, slot), slot);
            } catch (DataException e) {
                throw destination.withSlotName(slot, e);
            }
        } else if (!taken.isEmpty() || !skippers.isEmpty(schema)) {
            sequence.add(within(schema, taken), null);
        }
    }

    /** A name may leave out the branch where there is only one besides null. */
    private BinaryReader union(Schema schema, List<NestedFieldPath> members) {
        List<NestedFieldPath> left = new ArrayList<>(members);
        List<List<NestedFieldPath>> taken = schema.getTypes().stream()
                .map(branch -> takeNamed(branch.getName(), left))
                .toList();
        boolean nullable = isNullable(schema);
        List<BinaryReader> branches = new ArrayList<>();
        for (Schema branch : schema.getTypes()) {
            List<NestedFieldPath> own = new ArrayList<>(taken.get(branches.size()));
            if (nullable
                    && !branch.isNullable()
                    && own.stream().noneMatch(member -> member.name().isEmpty())) {
                own.addAll(left);
                left.clear();
            }
            branches.add(branch(branch, own, members));
        }
        left.forEach(this::allowMissing);
        return new AvroUnionReader(branches);
    }

    /** Reads a branch's own members, and gives the union's other members their defaults. */
    private BinaryReader branch(Schema branch, List<NestedFieldPath> own, List<NestedFieldPath> members) {
        ReaderSequence sequence = new ReaderSequence(destination);
        add(branch, own, sequence);
        members.stream()
                .map(NestedFieldPath::slot)
                .filter(slot -> own.stream().noneMatch(member -> member.slot() == slot))
                .forEach(slot -> sequence.add(destination.defaultValue(slot), null));
        return sequence;
    }

    private void addMissing(NestedFieldPath member, ReaderSequence sequence) {
        allowMissing(member);
        sequence.add(destination.defaultValue(member.slot()), null);
    }

    private void allowMissing(NestedFieldPath member) {
        if (!destination.settings().get(FormatSettings.AVRO_ALLOW_MISSING_FIELDS)) {
            throw new DataException(
                    THERE_IS_NO_COLUMN,
                    "The Avro schema has no field %s. Set %s = 1 to give it its default"
                            .formatted(
                                    SqlQuoting.name(member.slot().name()),
                                    FormatSettings.AVRO_ALLOW_MISSING_FIELDS.name()));
        }
    }

    /** Reads a whole value into one slot. */
    private BinaryReader value(Schema schema, ColumnSlot slot) {
        Schema.Type given = schema.getType();
        TypeKind wanted = slot.type().kind();
        if (given == Schema.Type.NULL) {
            return destination.nullValue(slot);
        }
        if (isNullable(schema)) {
            return new AvroUnionReader(schema.getTypes().stream()
                    .map(branch -> value(branch, slot))
                    .toList());
        }
        if (given == Schema.Type.ARRAY && slot.isArray()) {
            Schema element = schema.getElementType();
            return runs(value(element, slot.element()), skippers.isEmpty(element), List.of(slot));
        }
        if (given == Schema.Type.MAP && wanted == TypeKind.MAP) {
            return runs(entry(schema, slot.element().tupleElements()), false, List.of(slot));
        }
        if (given == Schema.Type.RECORD && wanted == TypeKind.TUPLE) {
            return record(schema, elements(schema, slot));
        }
        return scalars.reader(schema, slot).orElseThrow(() -> mismatch(schema, slot));
    }

    private BinaryReader entry(Schema map, List<ColumnSlot> pair) {
        ValueParser key = destination.parser(pair.get(0));
        BinaryReader value = value(map.getValueType(), pair.get(1));
        return input -> {
            input.parse(input.zigzag(), key, pair.get(0).values());
            value.read(input);
        };
    }

    /** A tuple without names takes the fields by position. */
    private static List<NestedFieldPath> elements(Schema record, ColumnSlot tuple) {
        if (((TupleType) tuple.type()).isNamed()) {
            return NestedFieldPath.of(tuple.tupleElements());
        }
        if (record.getFields().size() != tuple.tupleElements().size()) {
            throw mismatch(record, tuple);
        }
        return record.getFields().stream()
                .map(field ->
                        new NestedFieldPath(field.name(), tuple.tupleElements().get(field.pos())))
                .toList();
    }

    private BinaryReader runs(BinaryReader item, boolean empty, List<ColumnSlot> filled) {
        ColumnSlot[] arrays = filled.toArray(ColumnSlot[]::new);
        return input -> {
            for (int left = items.nextBlockCount(input, empty); left > 0; left = items.nextBlockCount(input, empty)) {
                for (; left > 0; left--) {
                    for (ColumnSlot array : arrays) {
                        array.array().nextElement();
                    }
                    item.read(input);
                }
            }
            for (ColumnSlot array : arrays) {
                array.array().endValue();
            }
        };
    }

    /** Whether it is a union with only one branch besides null. */
    private static boolean isNullable(Schema schema) {
        return schema.isUnion()
                && schema.getTypes().stream()
                                .filter(branch -> !branch.isNullable())
                                .count()
                        == 1;
    }

    private static DataException mismatch(Schema schema, ColumnSlot slot) {
        String advice = schema.isUnion()
                ? "Give each branch a column, named as the field, a dot and the branch"
                : "Change the column's type, and convert it in a view";
        return new DataException(
                ILLEGAL_COLUMN, "An Avro %s cannot be read as %s. %s".formatted(describe(schema), slot.type(), advice));
    }

    private static String describe(Schema schema) {
        String logicalType = AvroSchemas.logicalType(schema);
        return schema.getType().getName() + (logicalType.isEmpty() ? "" : " of logical type " + logicalType);
    }
}
