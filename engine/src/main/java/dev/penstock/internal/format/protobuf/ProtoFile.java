package dev.penstock.internal.format.protobuf;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a {@code .proto} file declares, with the names of types as they are written. Services and extensions are left
 * out, since no column is read from them.
 *
 * @param imports all that may define types, the public ones among them
 */
record ProtoFile(
        Syntax syntax,
        String packageName,
        List<String> imports,
        List<String> publicImports,
        List<ProtoOption> options,
        List<MessageDeclaration> messages,
        List<EnumDeclaration> enums) {
    enum Syntax {
        PROTO2,
        PROTO3,
        EDITIONS
    }

    enum Label {
        NONE,
        OPTIONAL,
        REQUIRED,
        REPEATED
    }

    /** A group, or a field of a map type, declares a message without the keyword {@code message}. */
    enum Origin {
        MESSAGE,
        GROUP,
        MAP_ENTRY
    }

    record MessageDeclaration(
            String name,
            Origin origin,
            List<ProtoOption> options,
            List<FieldDeclaration> fields,
            List<MessageDeclaration> messages,
            List<EnumDeclaration> enums) {}

    /** @param oneOf the name of the oneof that it is a member of */
    record FieldDeclaration(
            Label label,
            String type,
            String name,
            int number,
            boolean isGroup,
            List<ProtoOption> options,
            @Nullable String oneOf) {}

    /** The constants are in the order of their declaration. */
    record EnumDeclaration(String name, Map<String, Integer> constants) {}
}
