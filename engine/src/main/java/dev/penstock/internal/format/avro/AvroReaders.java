package dev.penstock.internal.format.avro;

import static dev.penstock.internal.error.ErrorCode.ILLEGAL_COLUMN;
import static dev.penstock.internal.error.ErrorCode.THERE_IS_NO_COLUMN;
import static dev.penstock.internal.error.ErrorCode.TYPE_MISMATCH;

import dev.penstock.internal.error.DataException;
import dev.penstock.internal.format.binary.BinaryReader;
import dev.penstock.internal.format.binary.Destination;
import dev.penstock.internal.format.binary.Member;
import dev.penstock.internal.format.binary.Sequence;
import dev.penstock.internal.format.binary.Slot;
import dev.penstock.internal.setting.FormatSettings;
import dev.penstock.internal.text.ValueParser;
import dev.penstock.internal.type.Kind;
import dev.penstock.internal.type.Quoting;
import dev.penstock.internal.type.TupleType;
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

    private final Destination destination;
    private final Items items;
    private final Skippers skippers;
    private final AvroScalars scalars;

    private AvroReaders(Schema root, Destination destination, Items items) {
        this.destination = destination;
        this.items = items;
        skippers = new Skippers(items);
        scalars = new AvroScalars(destination, root.getFullName().equals(AvroWriters.ROW_NAME));
    }

    /** @throws DataException if the schema does not fit the columns, since the data chose it */
    static Plan plan(Schema root, Destination destination, Items items) {
        List<Schema> choices = isNullable(root) ? root.getTypes() : List.of(root);
        if (choices.stream().noneMatch(choice -> choice.getType() == Schema.Type.RECORD)) {
            throw new DataException(TYPE_MISMATCH, "The Avro schema must be a record, but is " + describe(root));
        }
        AvroReaders readers = new AvroReaders(root, destination, items);
        return new Plan(readers.within(root, Member.of(destination.slots())), readers.skippers.isEmpty(root));
    }

    /** Reads a value, parts of which the members name. */
    private BinaryReader within(Schema schema, List<Member> members) {
        if (members.isEmpty()) {
            return skippers.of(schema);
        }
        if (schema.getType() == Schema.Type.RECORD) {
            return record(schema, members);
        }
        if (schema.isUnion()) {
            return union(schema, members);
        }
        List<Member> arrays = members.stream()
                .filter(member -> schema.getType() == Schema.Type.ARRAY
                        && member.slot().type().kind() == Kind.ARRAY)
                .toList();
        Sequence sequence = new Sequence(destination);
        sequence.add(
                arrays.isEmpty()
                        ? skippers.of(schema)
                        : runs(
                                within(
                                        schema.getElementType(),
                                        arrays.stream().map(Member::element).toList()),
                                skippers.isEmpty(schema.getElementType()),
                                arrays.stream().map(Member::slot).toList()),
                null);
        members.stream().filter(member -> !arrays.contains(member)).forEach(member -> addMissing(member, sequence));
        return sequence;
    }

    private BinaryReader record(Schema schema, List<Member> members) {
        Sequence sequence = new Sequence(destination);
        List<Member> left = new ArrayList<>(members);
        for (Schema.Field field : schema.getFields()) {
            add(field.schema(), takeNamed(field.name(), left), sequence);
        }
        left.forEach(member -> addMissing(member, sequence));
        return sequence;
    }

    /** Removes the member that has a name, leaving it none, or else those that continue the name after a dot. */
    private static List<Member> takeNamed(String name, List<Member> members) {
        for (int i = 0; i < members.size(); i++) {
            if (members.get(i).name().equals(name)) {
                return List.of(new Member("", members.remove(i).slot()));
            }
        }
        List<Member> inner = members.stream()
                .filter(member -> member.name().startsWith(name + "."))
                .toList();
        members.removeAll(inner);
        return inner.stream().map(member -> member.after(name)).toList();
    }

    private void add(Schema schema, List<Member> taken, Sequence sequence) {
        if (taken.size() == 1 && taken.get(0).name().isEmpty()) {
            Slot slot = taken.get(0).slot();
            try {
                sequence.add(value(schema, slot), slot);
            } catch (DataException e) {
                throw destination.blame(slot, e);
            }
        } else if (!taken.isEmpty() || !skippers.isEmpty(schema)) {
            sequence.add(within(schema, taken), null);
        }
    }

    /** A name may leave out the branch where there is only one besides null. */
    private BinaryReader union(Schema schema, List<Member> members) {
        List<Member> left = new ArrayList<>(members);
        List<List<Member>> taken = schema.getTypes().stream()
                .map(branch -> takeNamed(branch.getName(), left))
                .toList();
        boolean nullable = isNullable(schema);
        List<BinaryReader> branches = new ArrayList<>();
        for (Schema branch : schema.getTypes()) {
            List<Member> own = new ArrayList<>(taken.get(branches.size()));
            if (nullable
                    && !branch.isNullable()
                    && own.stream().noneMatch(member -> member.name().isEmpty())) {
                own.addAll(left);
                left.clear();
            }
            Sequence sequence = new Sequence(destination);
            add(branch, own, sequence);
            members.stream()
                    .map(Member::slot)
                    .filter(slot -> own.stream().noneMatch(member -> member.slot() == slot))
                    .forEach(slot -> sequence.add(destination.omission(slot), null));
            branches.add(sequence);
        }
        left.forEach(this::allowMissing);
        return new Branches(branches);
    }

    private void addMissing(Member member, Sequence sequence) {
        allowMissing(member);
        sequence.add(destination.omission(member.slot()), null);
    }

    private void allowMissing(Member member) {
        if (!destination.settings().get(FormatSettings.AVRO_ALLOW_MISSING_FIELDS)) {
            throw new DataException(
                    THERE_IS_NO_COLUMN,
                    "The Avro schema has no field %s. Set %s = 1 to give it its default"
                            .formatted(
                                    Quoting.name(member.slot().name()),
                                    FormatSettings.AVRO_ALLOW_MISSING_FIELDS.name()));
        }
    }

    /** Reads a whole value into one slot. */
    private BinaryReader value(Schema schema, Slot slot) {
        Schema.Type given = schema.getType();
        Kind wanted = slot.type().kind();
        if (given == Schema.Type.NULL) {
            return destination.nullValue(slot);
        }
        if (isNullable(schema)) {
            return new Branches(schema.getTypes().stream()
                    .map(branch -> value(branch, slot))
                    .toList());
        }
        if (given == Schema.Type.ARRAY && slot.isArray()) {
            Schema element = schema.getElementType();
            return runs(value(element, slot.element()), skippers.isEmpty(element), List.of(slot));
        }
        if (given == Schema.Type.MAP && wanted == Kind.MAP) {
            return runs(entry(schema, slot.element().parts()), false, List.of(slot));
        }
        if (given == Schema.Type.RECORD && wanted == Kind.TUPLE) {
            return record(schema, elements(schema, slot));
        }
        return scalars.reader(schema, slot).orElseThrow(() -> mismatch(schema, slot));
    }

    private BinaryReader entry(Schema map, List<Slot> pair) {
        ValueParser key = destination.parser(pair.get(0));
        BinaryReader value = value(map.getValueType(), pair.get(1));
        return input -> {
            input.parse(input.zigzag(), key, pair.get(0).values());
            value.read(input);
        };
    }

    /** A tuple without names takes the fields by position. */
    private static List<Member> elements(Schema record, Slot tuple) {
        if (((TupleType) tuple.type()).isNamed()) {
            return Member.of(tuple.parts());
        }
        if (record.getFields().size() != tuple.parts().size()) {
            throw mismatch(record, tuple);
        }
        return record.getFields().stream()
                .map(field -> new Member(field.name(), tuple.parts().get(field.pos())))
                .toList();
    }

    private BinaryReader runs(BinaryReader item, boolean empty, List<Slot> filled) {
        Slot[] arrays = filled.toArray(Slot[]::new);
        return input -> {
            for (int left = items.nextRun(input, empty); left > 0; left = items.nextRun(input, empty)) {
                for (; left > 0; left--) {
                    for (Slot array : arrays) {
                        array.array().nextElement();
                    }
                    item.read(input);
                }
            }
            for (Slot array : arrays) {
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

    private static DataException mismatch(Schema schema, Slot slot) {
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
