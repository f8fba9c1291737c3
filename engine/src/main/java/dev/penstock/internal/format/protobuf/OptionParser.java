package dev.penstock.internal.format.protobuf;

import dev.penstock.internal.base.column.Bytes;
import java.util.ArrayList;
import java.util.List;

/** Parses options. A value may be a message in Protobuf's text format, and needs no definition. */
record OptionParser(ProtoTokenizer tokens) {

    /** What follows the keyword {@code option}. */
    List<ProtoOption> statement() {
        List<ProtoOption> options = assignment(0);
        tokens.expect(";");
        return options;
    }

    /** The options in brackets after a field or a constant, if there are any. */
    List<ProtoOption> bracketed() {
        List<ProtoOption> options = new ArrayList<>();
        if (tokens.accept("[")) {
            do {
                options.addAll(assignment(0));
            } while (tokens.accept(","));
            tokens.expect("]");
        }
        return options;
    }

    private List<ProtoOption> assignment(int depth) {
        ProtoParser.requireShallow(depth, tokens);
        String name = tokens.accept("(") ? extensionName(")") : tokens.identifier();
        if (tokens.accept(".")) {
            return List.of(new ProtoOption(name, Bytes.EMPTY, assignment(depth + 1)));
        }
        tokens.expect("=");
        return values(name, depth);
    }

    /** In the text format it may be the URL of a type. */
    private String extensionName(String closing) {
        tokens.accept(".");
        StringBuilder name = new StringBuilder(tokens.identifier());
        while (tokens.accept(".") || tokens.accept("/")) {
            name.append('.').append(tokens.identifier());
        }
        tokens.expect(closing);
        return name.toString();
    }

    /** A list gives its name to each element. */
    private List<ProtoOption> values(String name, int depth) {
        if (!tokens.accept("[")) {
            return List.of(value(name, depth));
        }
        List<ProtoOption> elements = new ArrayList<>();
        if (!tokens.isAt("]")) {
            do {
                elements.add(value(name, depth));
            } while (tokens.accept(","));
        }
        tokens.expect("]");
        return elements;
    }

    private ProtoOption value(String name, int depth) {
        if (tokens.accept("{")) {
            return new ProtoOption(name, Bytes.EMPTY, fields("}", depth + 1));
        }
        if (tokens.accept("<")) {
            return new ProtoOption(name, Bytes.EMPTY, fields(">", depth + 1));
        }
        return new ProtoOption(
                name, tokens.kind() == ProtoTokenizer.Kind.STRING ? tokens.string() : scalar(), List.of());
    }

    private Bytes scalar() {
        String sign = tokens.accept("-") ? "-" : "";
        return Bytes.of(sign
                + switch (tokens.kind()) {
                    case INTEGER -> tokens.integer().toString();
                    case FLOAT -> tokens.take(ProtoTokenizer.Kind.FLOAT, "a value");
                    default -> tokens.take(ProtoTokenizer.Kind.IDENTIFIER, "a value");
                });
    }

    private List<ProtoOption> fields(String closing, int depth) {
        ProtoParser.requireShallow(depth, tokens);
        List<ProtoOption> fields = new ArrayList<>();
        while (!tokens.accept(closing)) {
            String name = tokens.accept("[") ? extensionName("]") : tokens.identifier();
            tokens.accept(":");
            fields.addAll(values(name, depth));
            if (!tokens.accept(",")) {
                tokens.accept(";");
            }
        }
        return fields;
    }
}
