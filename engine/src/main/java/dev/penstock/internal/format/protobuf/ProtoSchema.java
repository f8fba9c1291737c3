package dev.penstock.internal.format.protobuf;

import static dev.penstock.internal.error.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.internal.error.ErrorCode.INCORRECT_DATA;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.squareup.wire.Syntax;
import com.squareup.wire.schema.Field.Label;
import com.squareup.wire.schema.internal.parser.EnumElement;
import com.squareup.wire.schema.internal.parser.FieldElement;
import com.squareup.wire.schema.internal.parser.GroupElement;
import com.squareup.wire.schema.internal.parser.MessageElement;
import com.squareup.wire.schema.internal.parser.OneOfElement;
import com.squareup.wire.schema.internal.parser.ProtoFileElement;
import com.squareup.wire.schema.internal.parser.TypeElement;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.error.Suggestions;
import dev.penstock.internal.format.protobuf.FieldType.Message;
import dev.penstock.internal.format.protobuf.ProtoField.Occurrence;
import dev.penstock.internal.format.schema.RegisteredSchema;
import dev.penstock.internal.type.Quoting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The messages of some files, with the names of their fields' types resolved. Options are not resolved, as Wire's own
 * linker would demand: a registry serves schemas without the files that define those.
 */
final class ProtoSchema {
    private static final Pattern MAP = Pattern.compile("map<\\s*(\\w+)\\s*,\\s*([\\w.]+)\\s*>");
    private static final int LARGEST_NUMBER = (1 << 29) - 1;

    /** An encoder may serve just one message. An entry lasts as long as the registry's cache holds its key. */
    private static final Cache<RegisteredSchema, ProtoSchema> REGISTERED =
            CacheBuilder.newBuilder().weakKeys().build();

    private record Declared(Message message, MessageElement element, boolean proto3) {}

    private final ProtoFiles files;
    private final boolean complete;
    private final Map<String, FieldType> types = new HashMap<>();
    private final List<Declared> declared = new ArrayList<>();

    /** @param complete whether to refuse a name that cannot be resolved, even if no column needs it */
    ProtoSchema(ProtoFiles files, boolean complete) {
        this.files = files;
        this.complete = complete;
        for (ProtoFileElement file : files.files()) {
            declare(packageOf(file), file.getTypes(), file.getSyntax() == Syntax.PROTO_3);
        }
        declared.forEach(this::link);
    }

    /** A registry leaves out the files that its own clients have built in. */
    static ProtoSchema of(RegisteredSchema schema) {
        return REGISTERED.asMap().computeIfAbsent(schema, unused -> {
            Function<String, Optional<String>> imports =
                    name -> Optional.ofNullable(schema.imports().get(name));
            return new ProtoSchema(ProtoFiles.parse("the registered text", schema.text(), imports), false);
        });
    }

    /** By its full name, or its name within the first file's package. */
    Message message(String name) {
        if (resolve(name, packageOf(files.files().get(0))).orElse(null) instanceof Message message) {
            return message;
        }
        List<String> names =
                declared.stream().map(each -> each.element().getName()).toList();
        throw new PenstockException(
                BAD_ARGUMENTS,
                "The Protobuf schema has no message named " + Quoting.string(name) + Suggestions.hint(name, names));
    }

    /** By its position among the messages of the first file, then among those nested in that one, and so on. */
    Message message(List<Integer> indexes) {
        List<TypeElement> level = files.files().get(0).getTypes();
        String name = packageOf(files.files().get(0));
        for (int index : indexes) {
            TypeElement chosen = level.stream()
                    .filter(MessageElement.class::isInstance)
                    .skip(index)
                    .findFirst()
                    .orElseThrow(() -> new PenstockException(
                            INCORRECT_DATA, "The Protobuf schema has no message at the indexes " + indexes));
            name = qualified(name, chosen.getName());
            level = chosen.getNestedTypes();
        }
        return message("." + name);
    }

    private void declare(String scope, List<TypeElement> elements, boolean proto3) {
        for (TypeElement element : elements) {
            String name = qualified(scope, element.getName());
            if (element instanceof MessageElement fields) {
                Message message = new Message(name);
                declared.add(new Declared(message, fields, proto3));
                add(name, message);
                declare(name, fields.getNestedTypes(), proto3);
            } else if (element instanceof EnumElement enumeration) {
                Map<String, Integer> constants = new LinkedHashMap<>();
                enumeration.getConstants().forEach(constant -> constants.put(constant.getName(), constant.getTag()));
                add(name, new FieldType.Enumeration(name, constants));
            }
        }
    }

    private void add(String name, FieldType type) {
        if (types.putIfAbsent(name, type) != null && complete) {
            throw ProtoFiles.broken(name + " is defined twice");
        }
    }

    private void link(Declared each) {
        List<ProtoField> fields = each.message().fields();
        List<GroupElement> groups = new ArrayList<>(each.element().getGroups());
        each.element().getFields().forEach(field -> fields.add(field(field, occurrence(field, each.proto3()), each)));
        for (OneOfElement choice : each.element().getOneOfs()) {
            choice.getFields().forEach(field -> fields.add(field(field, Occurrence.OPTIONAL, each)));
            choice.getFields().forEach(field -> each.message().oneOfs().put(field.getTag(), choice.getName()));
            groups.addAll(choice.getGroups());
        }
        FieldType group = new FieldType.Unusable("a group, which is not supported");
        groups.forEach(
                one -> fields.add(new ProtoField(one.getName(), one.getTag(), Occurrence.OPTIONAL, group, null)));
        Set<Integer> numbers = new HashSet<>();
        for (ProtoField field : fields) {
            if (field.number() < 1 || field.number() > LARGEST_NUMBER || !numbers.add(field.number())) {
                throw ProtoFiles.broken("the number of %s.%s is out of range or taken"
                        .formatted(each.message().name(), field.name()));
            }
        }
    }

    private static Occurrence occurrence(FieldElement field, boolean proto3) {
        if (field.getLabel() == Label.REPEATED) {
            boolean packed = field.getOptions().stream()
                    .filter(option -> option.getName().equals("packed"))
                    .findFirst()
                    .map(option -> option.getValue().equals("true"))
                    .orElse(proto3);
            return packed ? Occurrence.PACKED : Occurrence.REPEATED;
        }
        return field.getLabel() == Label.REQUIRED
                ? Occurrence.REQUIRED
                : field.getLabel() == Label.OPTIONAL ? Occurrence.OPTIONAL : Occurrence.IMPLICIT;
    }

    private ProtoField field(FieldElement field, Occurrence occurrence, Declared owner) {
        String scope = owner.message().name();
        Matcher map = MAP.matcher(field.getType());
        if (!map.matches()) {
            return new ProtoField(
                    field.getName(), field.getTag(), occurrence, type(field.getType(), scope), field.getDefaultValue());
        }
        Message entry = new Message(qualified(scope, field.getName()));
        entry.fields().add(new ProtoField("key", 1, Occurrence.OPTIONAL, type(map.group(1), scope), null));
        entry.fields().add(new ProtoField("value", 2, Occurrence.OPTIONAL, type(map.group(2), scope), null));
        return new ProtoField(field.getName(), field.getTag(), Occurrence.REPEATED, entry, null);
    }

    private FieldType type(String name, String scope) {
        return Scalar.named(name)
                .map(FieldType.class::cast)
                .or(() -> resolve(name, scope))
                .orElseGet(() -> {
                    if (complete) {
                        throw ProtoFiles.broken(scope + " uses the type " + name + ", which is not defined");
                    }
                    return new FieldType.Unusable(
                            "the type " + name + ", which the schema and its references do not define");
                });
    }

    /** Looks in the innermost scope first. */
    private Optional<FieldType> resolve(String name, String scope) {
        if (name.startsWith(".")) {
            return Optional.ofNullable(types.get(name.substring(1)));
        }
        for (String outer = scope; ; outer = outer.substring(0, Math.max(0, outer.lastIndexOf('.')))) {
            FieldType type = types.get(qualified(outer, name));
            if (type != null || outer.isEmpty()) {
                return Optional.ofNullable(type);
            }
        }
    }

    private static String packageOf(ProtoFileElement file) {
        return Objects.requireNonNullElse(file.getPackageName(), "");
    }

    private static String qualified(String scope, String name) {
        return scope.isEmpty() ? name : scope + "." + name;
    }
}
