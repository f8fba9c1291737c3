package dev.penstock.internal.format;

import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.schema.SchemaSources;
import java.io.OutputStream;
import java.util.List;
import java.util.function.Function;

/** What a format makes an {@link Encoder} from. */
public record EncoderContext(List<Field> fields, Settings settings, OutputStream output, SchemaSources schemas) {
    /** Makes something, such as a printer, for the type of each column. */
    public <T> List<T> mapTypes(Function<Type, T> maker) {
        return fields.stream().map(Field::type).map(maker).toList();
    }
}
