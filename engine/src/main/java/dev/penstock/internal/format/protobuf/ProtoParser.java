package dev.penstock.internal.format.protobuf;

import com.google.common.base.Ascii;
import dev.penstock.internal.format.protobuf.ProtoFile.EnumDeclaration;
import dev.penstock.internal.format.protobuf.ProtoFile.FieldDeclaration;
import dev.penstock.internal.format.protobuf.ProtoFile.Label;
import dev.penstock.internal.format.protobuf.ProtoFile.MessageDeclaration;
import dev.penstock.internal.format.protobuf.ProtoFile.Origin;
import dev.penstock.internal.format.protobuf.ProtoFile.Syntax;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Parses a {@code .proto} file in proto2, proto3 or an edition. */
final class ProtoParser {
    private static final int MAXIMUM_DEPTH = 100;

    /** A later edition may change the defaults that decide how a field is encoded. */
    private static final Set<String> EDITIONS = Set.of("2023", "2024");

    private final ProtoTokenizer tokens;
    private final OptionParser options;
    private final Syntax syntax;

    /** Whether {@code export} and {@code local} are keywords, as they are from edition 2024. */
    private final boolean hasVisibility;

    private int depth;

    private ProtoParser(ProtoTokenizer tokens) {
        this.tokens = tokens;
        options = new OptionParser(tokens);
        boolean edition = tokens.accept("edition");
        String version = edition || tokens.accept("syntax") ? version(edition) : "proto2";
        syntax = edition ? Syntax.EDITIONS : version.equals("proto3") ? Syntax.PROTO3 : Syntax.PROTO2;
        hasVisibility = edition && !version.equals("2023");
    }

    static ProtoFile parse(String name, String text) {
        return new ProtoParser(new ProtoTokenizer(name, text)).file();
    }

    static void requireShallow(int depth, ProtoTokenizer tokens) {
        if (depth > MAXIMUM_DEPTH) {
            throw tokens.error("the text nests deeper than the limit of " + MAXIMUM_DEPTH + " levels");
        }
    }

    private String version(boolean edition) {
        tokens.expect("=");
        String version = tokens.string().toString();
        if (!(edition ? EDITIONS : Set.of("proto2", "proto3")).contains(version)) {
            throw tokens.error("only proto2, proto3 and the editions 2023 and 2024 are supported");
        }
        tokens.expect(";");
        return version;
    }

    private ProtoFile file() {
        MessageDeclaration top = emptyMessage("", Origin.MESSAGE);
        String packageName = "";
        List<String> imports = new ArrayList<>();
        List<String> publicImports = new ArrayList<>();
        while (tokens.kind() != ProtoTokenizer.Kind.END) {
            if (packageName.isEmpty() && tokens.accept("package")) {
                packageName = dottedName(tokens.identifier());
                tokens.expect(";");
            } else if (tokens.accept("import")) {
                importStatement(imports, publicImports);
            } else if (tokens.accept("service")) {
                skipService();
            } else if (!declaration(top)) {
                throw tokens.expected("a message, an enum or another statement");
            }
        }
        return new ProtoFile(syntax, packageName, imports, publicImports, top.options(), top.messages(), top.enums());
    }

    /** A file that is imported for its options is not needed. */
    private void importStatement(List<String> imports, List<String> publicImports) {
        boolean forOptions = tokens.accept("option");
        boolean isPublic = tokens.accept("public");
        tokens.accept("weak");
        String name = tokens.string().toString();
        tokens.expect(";");
        if (!forOptions) {
            imports.add(name);
        }
        if (isPublic) {
            publicImports.add(name);
        }
    }

    private void skipService() {
        tokens.identifier();
        tokens.expect("{");
        for (int open = 1; open > 0; tokens.advance()) {
            if (tokens.kind() == ProtoTokenizer.Kind.END) {
                throw tokens.expected("'}'");
            }
            open += tokens.isAt("{") ? 1 : tokens.isAt("}") ? -1 : 0;
        }
    }

    /** Parses a statement that both a file and a message may hold, if one comes next. */
    private boolean declaration(MessageDeclaration owner) {
        boolean marked = hasVisibility && (tokens.accept("export") || tokens.accept("local"));
        if (marked && !tokens.isAt("message") && !tokens.isAt("enum")) {
            throw tokens.expected("'message' or 'enum'");
        }
        if (tokens.accept("message")) {
            owner.messages().add(messageBody(tokens.identifier(), Origin.MESSAGE));
        } else if (tokens.accept("enum")) {
            owner.enums().add(enumBody(tokens.identifier()));
        } else if (tokens.accept("option")) {
            owner.options().addAll(options.statement());
        } else if (tokens.accept("extend")) {
            typeName();
            tokens.expect("{");
            while (!tokens.accept("}")) {
                if (!tokens.accept(";")) {
                    field(owner, null);
                }
            }
        } else {
            return tokens.accept(";");
        }
        return true;
    }

    private MessageDeclaration messageBody(String name, Origin origin) {
        requireShallow(++depth, tokens);
        MessageDeclaration message = emptyMessage(name, origin);
        tokens.expect("{");
        while (!tokens.accept("}")) {
            if (tokens.accept("oneof")) {
                oneOf(tokens.identifier(), message);
            } else if (tokens.accept("reserved") || tokens.accept("extensions")) {
                skipRanges();
            } else if (!declaration(message)) {
                message.fields().add(field(message, null));
            }
        }
        depth--;
        return message;
    }

    private void oneOf(String name, MessageDeclaration owner) {
        tokens.expect("{");
        while (!tokens.accept("}")) {
            if (tokens.accept("option")) {
                options.statement();
            } else if (!tokens.accept(";")) {
                owner.fields().add(field(owner, name));
            }
        }
    }

    /** The numbers or names after {@code reserved} or {@code extensions}. */
    private void skipRanges() {
        do {
            switch (tokens.kind()) {
                case STRING -> tokens.string();
                case IDENTIFIER -> tokens.identifier();
                default -> {
                    number();
                    if (tokens.accept("to") && !tokens.accept("max")) {
                        number();
                    }
                }
            }
        } while (tokens.accept(","));
        options.bracketed();
        tokens.expect(";");
    }

    /** The message of a group or a map is added to the owner. */
    private FieldDeclaration field(MessageDeclaration owner, @Nullable String oneOf) {
        Label label = label(oneOf != null);
        String type = typeName();
        if (type.equals("map") && label == Label.NONE && oneOf == null && tokens.accept("<")) {
            return mapField(owner);
        }
        if (label == Label.NONE && oneOf == null && syntax == Syntax.PROTO2) {
            throw tokens.error("in proto2 a field needs optional, required or repeated. Is the syntax line missing?");
        }
        String name = tokens.identifier();
        int number = assignedNumber();
        List<ProtoOption> given = options.bracketed();
        if (type.equals("group") && syntax == Syntax.PROTO2) {
            owner.messages().add(messageBody(name, Origin.GROUP));
            return new FieldDeclaration(label, name, Ascii.toLowerCase(name), number, true, given, oneOf);
        }
        if (syntax == Syntax.PROTO3 && ProtoOption.text(given, "default").isPresent()) {
            throw tokens.error("proto3 has no defaults");
        }
        tokens.expect(";");
        return new FieldDeclaration(label, type, name, number, false, given, oneOf);
    }

    private Label label(boolean inOneOf) {
        Label label = tokens.isAt("repeated")
                ? Label.REPEATED
                : tokens.isAt("optional") ? Label.OPTIONAL : tokens.isAt("required") ? Label.REQUIRED : Label.NONE;
        if (label == Label.NONE) {
            return label;
        }
        if (inOneOf
                || (label == Label.REQUIRED && syntax != Syntax.PROTO2)
                || (label == Label.OPTIONAL && syntax == Syntax.EDITIONS)) {
            throw tokens.error("a field cannot be " + Ascii.toLowerCase(label.name())
                    + (inOneOf ? " in a oneof" : syntax == Syntax.PROTO3 ? " in proto3" : " in an edition"));
        }
        tokens.advance();
        return label;
    }

    /** A map is a repeated message of a key and a value. No other type can have that message's name. */
    private FieldDeclaration mapField(MessageDeclaration owner) {
        String key = typeName();
        tokens.expect(",");
        String value = typeName();
        tokens.expect(">");
        String name = tokens.identifier();
        MessageDeclaration entry = emptyMessage(name + " entry", Origin.MAP_ENTRY);
        entry.fields().add(new FieldDeclaration(Label.OPTIONAL, key, "key", 1, false, List.of(), null));
        entry.fields().add(new FieldDeclaration(Label.OPTIONAL, value, "value", 2, false, List.of(), null));
        owner.messages().add(entry);
        FieldDeclaration field = new FieldDeclaration(
                Label.REPEATED, entry.name(), name, assignedNumber(), false, options.bracketed(), null);
        tokens.expect(";");
        return field;
    }

    private EnumDeclaration enumBody(String name) {
        Map<String, Integer> constants = new LinkedHashMap<>();
        tokens.expect("{");
        while (!tokens.accept("}")) {
            if (tokens.accept("option")) {
                options.statement();
            } else if (tokens.accept("reserved")) {
                skipRanges();
            } else if (!tokens.accept(";")) {
                String constant = tokens.identifier();
                if (constants.put(constant, assignedNumber()) != null) {
                    throw tokens.error("the constant " + constant + " is defined twice");
                }
                options.bracketed();
                tokens.expect(";");
            }
        }
        return new EnumDeclaration(name, constants);
    }

    private int assignedNumber() {
        tokens.expect("=");
        return number();
    }

    private int number() {
        BigInteger number = tokens.accept("-") ? tokens.integer().negate() : tokens.integer();
        if (number.bitLength() >= Integer.SIZE) {
            throw tokens.error("the number " + number + " is out of range");
        }
        return number.intValue();
    }

    private String typeName() {
        return dottedName((tokens.accept(".") ? "." : "") + tokens.take(ProtoTokenizer.Kind.IDENTIFIER, "a type"));
    }

    private String dottedName(String first) {
        StringBuilder name = new StringBuilder(first);
        while (tokens.accept(".")) {
            name.append('.').append(tokens.identifier());
        }
        return name.toString();
    }

    private static MessageDeclaration emptyMessage(String name, Origin origin) {
        return new MessageDeclaration(
                name, origin, new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    }
}
