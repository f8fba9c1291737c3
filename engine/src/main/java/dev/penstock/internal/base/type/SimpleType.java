package dev.penstock.internal.base.type;

/** The types that have neither a width nor parameters. */
public enum SimpleType implements Type {
    NOTHING("Nothing", TypeKind.NOTHING),
    BOOL("Bool", TypeKind.BOOL),
    STRING("String", TypeKind.STRING),
    UUID("UUID", TypeKind.UUID),
    IPV4("IPv4", TypeKind.IPV4),
    IPV6("IPv6", TypeKind.IPV6),
    DATE("Date", TypeKind.DATE),
    DATE32("Date32", TypeKind.DATE32);

    private final String spelling;
    private final TypeKind kind;

    SimpleType(String spelling, TypeKind kind) {
        this.spelling = spelling;
        this.kind = kind;
    }

    @Override
    public TypeKind kind() {
        return kind;
    }

    @Override
    public String toString() {
        return spelling;
    }
}
