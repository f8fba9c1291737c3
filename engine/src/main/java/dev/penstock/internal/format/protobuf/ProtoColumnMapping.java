package dev.penstock.internal.format.protobuf;

import static dev.penstock.spi.ErrorCode.MULTIPLE_COLUMNS_SERIALIZED_TO_SAME_PROTOBUF_FIELD;
import static dev.penstock.spi.ErrorCode.NO_COLUMNS_SERIALIZED_TO_PROTOBUF_FIELDS;
import static dev.penstock.spi.ErrorCode.PROTOBUF_FIELD_NOT_REPEATED;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.format.UnknownKey;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.internal.format.binary.NestedFieldPath;
import dev.penstock.internal.format.binary.RowSlots;
import dev.penstock.internal.format.protobuf.ProtoFieldType.Message;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which fields of a message go with which slots, for reading and for writing. Names match in any case, a dot matches an
 * underscore, and either may lead into a nested message.
 *
 * @param links in the order of the fields' numbers
 * @param unmatched the slots that have no field
 * @param oneOfs the slots that say which member of a oneof was set, by the name of the oneof
 */
record ProtoColumnMapping(
        Message message, List<FieldMapping> links, List<ColumnSlot> unmatched, Map<String, ColumnSlot> oneOfs) {
    /**
     * One field and its slots.
     *
     * @param arrays the slots that get an element each time the field occurs; none if it fills its slots only once
     * @param slots what one occurrence fills
     * @param nested the fields within, unless the field is one value for one slot
     */
    record FieldMapping(
            ProtoField field,
            List<ColumnSlot> arrays,
            List<ColumnSlot> slots,
            @Nullable ProtoColumnMapping nested) {}

    static ProtoColumnMapping of(Message message, List<ColumnSlot> slots) {
        return of(message, slots, false);
    }

    static ProtoColumnMapping forReading(Message message, RowSlots destination) {
        return of(message, destination.slots(), destination.settings().get(FormatSettings.PROTOBUF_ONEOF_PRESENCE));
    }

    private static ProtoColumnMapping of(Message message, List<ColumnSlot> slots, boolean withOneOfs) {
        ProtoColumnMapping mapping = byName(message, NestedFieldPath.of(slots), withOneOfs);
        if (mapping.links().isEmpty() && mapping.oneOfs().isEmpty()) {
            throw noMatch(message, slots);
        }
        return mapping;
    }

    private static ProtoColumnMapping byName(Message message, List<NestedFieldPath> members, boolean withOneOfs) {
        Map<ProtoField, List<NestedFieldPath>> grouped = new TreeMap<>(Comparator.comparingInt(ProtoField::number));
        List<ColumnSlot> unmatched = new ArrayList<>();
        Map<String, ColumnSlot> oneOfs = new HashMap<>();
        for (NestedFieldPath member : members) {
            Optional<String> oneOf = withOneOfs ? oneOfFor(message, member.name()) : Optional.empty();
            if (oneOf.isPresent() && oneOfs.putIfAbsent(oneOf.get(), member.slot()) == null) {
                continue;
            }
            fieldFor(message, member.name(), withOneOfs)
                    .ifPresentOrElse(
                            field -> grouped.computeIfAbsent(field, unused -> new ArrayList<>())
                                    .add(member),
                            () -> unmatched.add(member.slot()));
        }
        List<FieldMapping> links = grouped.entrySet().stream()
                .map(group -> link(group.getKey(), group.getValue(), withOneOfs))
                .toList();
        return new ProtoColumnMapping(message, links, unmatched, oneOfs);
    }

    /** The fields that no slot reads, also in nested messages. */
    Stream<UnknownKey> unreadFields(List<String> parent) {
        return Stream.concat(
                message.fields().stream()
                        .filter(field ->
                                links.stream().noneMatch(link -> link.field().number() == field.number()))
                        .map(field ->
                                UnknownKey.declared(parent, field.name(), ProtobufSchemaInference.ofField(field))),
                links.stream()
                        .flatMap(link -> Stream.ofNullable(link.nested())
                                .flatMap(nested -> nested.unreadFields(
                                        UnknownKey.pathOf(parent, link.field().name())))));
    }

    /** The field with the name, or else one that the name leads through. */
    private static Optional<ProtoField> fieldFor(Message message, String name, boolean withOneOfs) {
        Stream<Predicate<ProtoField>> tests = Stream.of(
                field -> field.name().equals(name),
                field -> folded(field.name()).equals(folded(name)),
                field -> folded(name).startsWith(folded(field.name()) + "_")
                        && mayHold(field.type(), name.substring(field.name().length() + 1), withOneOfs));
        return tests.flatMap(test -> message.fields().stream().filter(test).limit(1))
                .findFirst();
    }

    private static Optional<String> oneOfFor(Message message, String name) {
        return message.oneOfs().values().stream()
                .filter(oneOf -> folded(oneOf).equals(folded(name)))
                .findFirst();
    }

    /** A type whose fields are not known may hold any, so a column that leads into it is refused and not left empty. */
    private static boolean mayHold(ProtoFieldType type, String name, boolean withOneOfs) {
        return type instanceof Message message
                ? fieldFor(message, name, withOneOfs).isPresent()
                        || (withOneOfs && oneOfFor(message, name).isPresent())
                : type instanceof ProtoFieldType.Unusable;
    }

    private static String folded(String name) {
        return Ascii.toLowerCase(name).replace('.', '_');
    }

    private static FieldMapping link(ProtoField field, List<NestedFieldPath> members, boolean withOneOfs) {
        if (members.stream()
                .noneMatch(member -> member.name().length() == field.name().length())) {
            if (!(field.type() instanceof Message message)) {
                throw field.mismatch(members.get(0).slot());
            }
            boolean repeats = field.isRepeated()
                    && members.stream().allMatch(member -> member.slot().type().kind() == TypeKind.ARRAY);
            List<NestedFieldPath> inner = members.stream()
                    .map(member -> (repeats ? member.element() : member).after(field.name()))
                    .toList();
            return new FieldMapping(
                    field, repeats ? slots(members) : List.of(), slots(inner), byName(message, inner, withOneOfs));
        }
        if (members.size() > 1) {
            throw new PenstockException(
                    MULTIPLE_COLUMNS_SERIALIZED_TO_SAME_PROTOBUF_FIELD,
                    "The columns %s all match the Protobuf field %s. Keep one"
                            .formatted(names(slots(members)), field.name()));
        }
        return link(field, members.get(0).slot(), withOneOfs);
    }

    private static FieldMapping link(ProtoField field, ColumnSlot whole, boolean withOneOfs) {
        boolean repeats = field.isRepeated() && whole.isArray();
        ColumnSlot slot = repeats ? whole.element() : whole;
        ProtoColumnMapping nested = null;
        if (slot.isArray()) {
            // Protobuf has no arrays of arrays, and stands a message of one repeated field in for the inner one.
            if (!(field.type() instanceof Message holder
                    && holder.fields().size() == 1
                    && holder.fields().get(0).isRepeated())) {
                throw new PenstockException(
                        PROTOBUF_FIELD_NOT_REPEATED,
                        "%s is of type %s, so the Protobuf field %s must be repeated, once for each level"
                                .formatted(SqlQuoting.name(whole.name()), whole.type(), field.name()));
            }
            nested = new ProtoColumnMapping(
                    holder, List.of(link(holder.fields().get(0), slot, withOneOfs)), List.of(), Map.of());
        } else if (slot.type() instanceof TupleType tuple && field.type() instanceof Message inner) {
            nested = tuple.isNamed()
                    ? of(inner, slot.tupleElements(), withOneOfs)
                    : byPosition(inner, slot, field, withOneOfs);
        }
        return new FieldMapping(field, repeats ? List.of(whole) : List.of(), List.of(slot), nested);
    }

    private static ProtoColumnMapping byPosition(
            Message message, ColumnSlot tuple, ProtoField field, boolean withOneOfs) {
        if (message.fields().size() != tuple.tupleElements().size()) {
            throw field.mismatch(tuple);
        }
        List<FieldMapping> links = IntStream.range(0, tuple.tupleElements().size())
                .mapToObj(
                        i -> link(message.fields().get(i), tuple.tupleElements().get(i), withOneOfs))
                .sorted(Comparator.comparingInt(link -> link.field().number()))
                .toList();
        return new ProtoColumnMapping(message, links, List.of(), Map.of());
    }

    private static List<ColumnSlot> slots(List<NestedFieldPath> members) {
        return members.stream().map(NestedFieldPath::slot).toList();
    }

    private static String names(List<ColumnSlot> slots) {
        return slots.stream().map(slot -> SqlQuoting.name(slot.name())).collect(joining(", "));
    }

    private static PenstockException noMatch(Message message, List<ColumnSlot> slots) {
        return new PenstockException(
                NO_COLUMNS_SERIALIZED_TO_PROTOBUF_FIELDS,
                "None of %s is a field of the Protobuf %s, which has %s"
                        .formatted(
                                names(slots),
                                message,
                                message.fields().stream().map(ProtoField::name).collect(joining(", "))));
    }
}
