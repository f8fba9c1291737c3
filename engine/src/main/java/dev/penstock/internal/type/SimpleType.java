package dev.penstock.internal.type;

/** The types that have neither a width nor parameters. */
public enum SimpleType implements Type {
    NOTHING("Nothing", Kind.NOTHING),
    BOOL("Bool", Kind.BOOL),
    STRING("String", Kind.STRING),
    UUID("UUID", Kind.UUID),
    IPV4("IPv4", Kind.IPV4),
    IPV6("IPv6", Kind.IPV6),
    DATE("Date", Kind.DATE),
    DATE32("Date32", Kind.DATE32);

    private final String spelling;
    private final Kind kind;

    SimpleType(String spelling, Kind kind) {
        this.spelling = spelling;
        this.kind = kind;
    }

    @Override
    public Kind kind() {
        return kind;
    }

    @Override
    public String toString() {
        return spelling;
    }
}
