package dev.penstock.internal.sql.parse;

import dev.penstock.internal.base.column.Bytes;

/** The value of a name or a string is without its quotes and escapes. */
public record Token(Form form, Bytes value, int start, int end) {
    public enum Form {
        WORD,
        QUOTED_NAME,
        NUMBER,
        STRING,
        SYMBOL,
        END
    }

    public String text() {
        return value.toString();
    }

    /** Whether this is the keyword, in any case, or the symbol. */
    public boolean is(String spelling) {
        return (form == Form.WORD || form == Form.SYMBOL)
                && value.length() == spelling.length()
                && text().equalsIgnoreCase(spelling);
    }

    public boolean isName() {
        return form == Form.WORD || form == Form.QUOTED_NAME;
    }
}
