package dev.penstock.internal.format.protobuf;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.internal.format.protobuf.ProtoField.Occurrence;
import dev.penstock.internal.format.protobuf.ProtoFieldType.Message;
import dev.penstock.internal.format.protobuf.ProtoFile.EnumDeclaration;
import dev.penstock.internal.format.protobuf.ProtoFile.FieldDeclaration;
import dev.penstock.internal.format.protobuf.ProtoFile.MessageDeclaration;
import dev.penstock.internal.format.protobuf.ProtoFile.Origin;
import dev.penstock.internal.format.protobuf.ProtoFile.Syntax;
import dev.penstock.internal.format.schema.RegisteredSchema;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * The messages of some files, with the names of their fields' types resolved. Options are not resolved: a
 * registry serves schemas without the files that define those.
 */
final class ProtoSchema {
    private static final int LARGEST_NUMBER = (1 << 29) - 1;

    /** An encoder may serve just one message. An entry lasts as long as the registry's cache holds its key. */
    private static final Cache<RegisteredSchema, ProtoSchema> REGISTERED =
            CacheBuilder.newBuilder().weakKeys().build();

    private record Declared(Message message, MessageDeclaration declaration, ProtoFile file) {}

    private final ProtoFileWithImports files;
    private final boolean complete;
    private final Map<String, ProtoFieldType> types = new HashMap<>();
    private final List<Declared> declared = new ArrayList<>();

    /** @param complete whether to refuse a name that cannot be resolved, even if no column needs it */
    ProtoSchema(ProtoFileWithImports files, boolean complete) {
        this.files = files;
        this.complete = complete;
        for (ProtoFile file : files.files()) {
            declare(file.packageName(), file.messages(), file.enums(), file);
        }
        declared.forEach(this::link);
    }

    /** A registry leaves out the files that its own clients have built in. */
    static ProtoSchema of(RegisteredSchema schema) {
        return REGISTERED.asMap().computeIfAbsent(schema, unused -> {
            Function<String, Optional<String>> imports =
                    name -> Optional.ofNullable(schema.imports().get(name));
            return new ProtoSchema(ProtoFileWithImports.parse("the registered text", schema.text(), imports), false);
        });
    }

    /** By its full name, or its name within the first file's package. */
    Message message(String name) {
        if (resolve(name, files.files().get(0).packageName()).orElse(null) instanceof Message message) {
            return message;
        }
        List<String> names =
                declared.stream().map(each -> each.declaration().name()).toList();
        throw new PenstockException(
                BAD_ARGUMENTS,
                "The Protobuf schema has no message named " + SqlQuoting.string(name) + Suggestions.hint(name, names));
    }

    /**
     * By its position among the messages of the first file, then among those nested in that one, and so on. As in
     * Confluent's serializers, a file that only passes on one public import stands for the imported file.
     */
    Message message(List<Integer> indexes) {
        ProtoFile first = files.files().get(0);
        boolean passesOn = first.messages().isEmpty()
                && first.publicImports().size() == 1
                && first.imports().size() == 1
                && files.files().size() > 1;
        ProtoFile file = passesOn ? files.files().get(1) : first;
        List<MessageDeclaration> level = file.messages();
        String name = file.packageName();
        for (int index : indexes) {
            MessageDeclaration chosen = level.stream()
                    .filter(message -> message.origin() == Origin.MESSAGE)
                    .skip(index)
                    .findFirst()
                    .orElseThrow(() -> new PenstockException(
                            INCORRECT_DATA, "The Protobuf schema has no message at the indexes " + indexes));
            name = qualified(name, chosen.name());
            level = chosen.messages();
        }
        return message("." + name);
    }

    private void declare(String scope, List<MessageDeclaration> messages, List<EnumDeclaration> enums, ProtoFile file) {
        for (MessageDeclaration declaration : messages) {
            // A registry may spell out the message that a map stands for.
            boolean isMapEntry = declaration.origin() == Origin.MAP_ENTRY
                    || ProtoOption.text(declaration.options(), "map_entry").equals(Optional.of("true"));
            Message message = new Message(qualified(scope, declaration.name()), isMapEntry);
            declared.add(new Declared(message, declaration, file));
            add(message.name(), message);
            declare(message.name(), declaration.messages(), declaration.enums(), file);
        }
        for (EnumDeclaration declaration : enums) {
            String name = qualified(scope, declaration.name());
            add(name, new ProtoFieldType.Enumeration(name, declaration.constants()));
        }
    }

    private void add(String name, ProtoFieldType type) {
        if (types.putIfAbsent(name, type) != null && complete) {
            throw ProtoFileWithImports.broken(name + " is defined twice");
        }
    }

    private void link(Declared owner) {
        Message message = owner.message();
        Set<Integer> numbers = new HashSet<>();
        Set<String> names = new HashSet<>();
        for (FieldDeclaration field : owner.declaration().fields()) {
            if (field.number() < 1 || field.number() > LARGEST_NUMBER || !numbers.add(field.number())) {
                throw ProtoFileWithImports.broken(
                        "the number of %s.%s is out of range or taken".formatted(message.name(), field.name()));
            }
            if (!names.add(field.name())) {
                throw ProtoFileWithImports.broken("%s.%s is defined twice".formatted(message.name(), field.name()));
            }
            ProtoFieldType type = type(field.type(), message.name());
            message.fields()
                    .add(new ProtoField(
                            field.name(),
                            field.number(),
                            occurrence(field, type, owner.file()),
                            type,
                            isGroup(field, type, owner),
                            field.options()));
            if (field.oneOf() != null) {
                message.oneOfs().put(field.number(), field.oneOf());
            }
        }
    }

    private static Occurrence occurrence(FieldDeclaration field, ProtoFieldType type, ProtoFile file) {
        return switch (field.label()) {
            case OPTIONAL -> Occurrence.OPTIONAL;
            case REQUIRED -> Occurrence.REQUIRED;
            case REPEATED -> {
                boolean packed = ProtoOption.text(field.options(), "packed")
                        .map("true"::equals)
                        .or(() ->
                                feature("repeated_field_encoding", field, file).map("PACKED"::equals))
                        .orElse(file.syntax() != Syntax.PROTO2);
                yield packed ? Occurrence.PACKED : Occurrence.REPEATED;
            }
            case NONE -> {
                String presence = feature("field_presence", field, file)
                        .orElse(file.syntax() == Syntax.PROTO3 ? "IMPLICIT" : "EXPLICIT");
                if (presence.equals("LEGACY_REQUIRED")) {
                    yield Occurrence.REQUIRED;
                }
                boolean implicit = presence.equals("IMPLICIT") && field.oneOf() == null && !(type instanceof Message);
                yield implicit ? Occurrence.IMPLICIT : Occurrence.OPTIONAL;
            }
        };
    }

    /** Maps keep their lengths whatever the file's features say. */
    private static boolean isGroup(FieldDeclaration field, ProtoFieldType type, Declared owner) {
        if (!(type instanceof Message message)
                || message.isMapEntry()
                || owner.message().isMapEntry()) {
            return false;
        }
        return field.isGroup()
                || feature("message_encoding", field, owner.file()).equals(Optional.of("DELIMITED"));
    }

    /** An edition sets the features that decide the encoding on a field or on its file, and nowhere between. */
    private static Optional<String> feature(String name, FieldDeclaration field, ProtoFile file) {
        return ProtoOption.text(field.options(), "features", name)
                .or(() -> ProtoOption.text(file.options(), "features", name));
    }

    private ProtoFieldType type(String name, String scope) {
        return ProtoScalar.named(name)
                .map(ProtoFieldType.class::cast)
                .or(() -> resolve(name, scope))
                .orElseGet(() -> {
                    if (complete) {
                        throw ProtoFileWithImports.broken(scope + " uses the type " + name + ", which is not defined");
                    }
                    return new ProtoFieldType.Unusable(
                            "the type " + name + ", which the schema and its references do not define");
                });
    }

    /** Looks in the innermost scope first. */
    private Optional<ProtoFieldType> resolve(String name, String scope) {
        if (name.startsWith(".")) {
            return Optional.ofNullable(types.get(name.substring(1)));
        }
        for (String outer = scope; ; outer = outer.substring(0, Math.max(0, outer.lastIndexOf('.')))) {
            ProtoFieldType type = types.get(qualified(outer, name));
            if (type != null || outer.isEmpty()) {
                return Optional.ofNullable(type);
            }
        }
    }

    private static String qualified(String scope, String name) {
        return scope.isEmpty() ? name : scope + "." + name;
    }
}
