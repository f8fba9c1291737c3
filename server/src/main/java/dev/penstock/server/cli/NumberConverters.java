package dev.penstock.server.cli;

import picocli.CommandLine;

/** Converters for options that are whole numbers within bounds. */
final class NumberConverters {
    private NumberConverters() {}

    static final class Port implements CommandLine.ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            return within(text, 0, 65_535);
        }
    }

    static final class Positive implements CommandLine.ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            return within(text, 1, 100_000_000);
        }
    }

    private static int within(String text, int minimum, int maximum) {
        int value = text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : -1;
        if (value < minimum || value > maximum) {
            throw new CommandLine.TypeConversionException(
                    "expected a whole number from %d to %d, not '%s'".formatted(minimum, maximum, text));
        }
        return value;
    }
}
