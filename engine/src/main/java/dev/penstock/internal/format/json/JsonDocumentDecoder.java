package dev.penstock.internal.format.json;

import dev.penstock.internal.format.DecoderContext;
import dev.penstock.internal.format.text.JsonSyntax;

/** JSON: one object that starts with {@code meta}, and has an object for each row in {@code data}. Any other input is JSONEachRow. */
public final class JsonDocumentDecoder extends JsonEachRowDecoder {

    private final JsonSyntax syntax;

    public JsonDocumentDecoder(DecoderContext context) {
        super(context, false);
        syntax = new JsonSyntax(settings);
    }

    @Override
    boolean enterDocument() {
        int start = input.position();
        if (JsonSyntax.open(input, '{', '}') && takesArray("meta")) {
            JsonSyntax.skipValue(input);
            if (JsonSyntax.more(input, '}') && takesArray("data")) {
                input.advance();
                return true;
            }
        }
        input.moveTo(start);
        return false;
    }

    /** Takes a key, and says whether it is the given one and an array follows. */
    private boolean takesArray(String key) {
        return syntax.readText(input).equals(key)
                && input.takeAfterWhitespace(':')
                && input.peekAfterWhitespace() == '[';
    }
}
