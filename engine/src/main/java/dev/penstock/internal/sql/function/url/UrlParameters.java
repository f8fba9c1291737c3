package dev.penstock.internal.sql.function.url;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.KernelInput;
import java.util.Arrays;

/** The parameters of URLs. Those in the fragment count too, and nothing is decoded. */
final class UrlParameters {
    private UrlParameters() {}

    /** The kernel for a URL and a name. */
    static Column value(KernelInput input) {
        BytesColumn urls = input.strings(0);
        BytesColumn names = input.strings(1);
        byte[] url = urls.data();
        BytesColumn result = BytesColumn.withCapacity(input.rowCount(), Long.BYTES * input.rowCount());
        for (int row = 0; row < input.rowCount(); row++) {
            int to = urls.end(row);
            int start = find(url, urls.start(row), to, names, row, true);
            if (start >= 0) {
                int value = start + length(names, row) + 1;
                result.write(url, value, Ascii.find(url, value, to, '&', '#'));
            }
            result.endValue();
        }
        return result;
    }

    /** The kernel for a URL and a name, or an array of names. */
    static Column cut(KernelInput input) {
        BytesColumn urls = input.strings(0);
        BytesColumn result = BytesColumn.withCapacity(input.rowCount(), urls.start(input.rowCount()));
        for (int row = 0; row < input.rowCount(); row++) {
            if (input.column(1) instanceof ArrayColumn lists) {
                BytesColumn steps = new BytesColumn();
                steps.addAll(urls, row, row + 1);
                for (int name = lists.start(row); name < lists.end(row); name++) {
                    BytesColumn shorter = new BytesColumn();
                    cut(steps, 0, (BytesColumn) lists.elements(), name, shorter);
                    steps = shorter;
                }
                result.addAll(steps, 0, 1);
            } else {
                cut(urls, row, input.strings(1), row, result);
            }
        }
        return result;
    }

    /** Adds the URL without the first parameter of that name, and without one of the ampersands around it. */
    private static void cut(BytesColumn urls, int row, BytesColumn names, int name, BytesColumn result) {
        byte[] url = urls.data();
        int to = urls.end(row);
        boolean needsEquals = UrlParts.find(names.data(), names.start(name), names.end(name), '=') == names.end(name);
        int start = find(url, urls.start(row), to, names, name, needsEquals);
        if (start < 0) {
            result.add(url, urls.start(row), to);
            return;
        }
        int end = Ascii.find(url, start + length(names, name), to, '&', '#');
        if (end < to && url[end] == '&') {
            end++;
        } else if (url[start - 1] == '&') {
            start--;
        }
        result.write(url, urls.start(row), start);
        result.add(url, end, to);
    }

    /** The kernel for each parameter's name, or its name with its value. */
    static ColumnKernel all(boolean withValues) {
        return input -> {
            BytesColumn urls = input.strings(0);
            BytesColumn parameters = new BytesColumn();
            ArrayColumn result = new ArrayColumn(parameters);
            for (int row = 0; row < input.rowCount(); row++) {
                addAll(urls.data(), urls.start(row), urls.end(row), withValues, parameters);
                result.endValue();
            }
            return result;
        };
    }

    private static void addAll(byte[] url, int from, int to, boolean withValues, BytesColumn parameters) {
        int start = Ascii.find(url, from, to, '?', '#') + 1;
        while (start < to) {
            int nameEnd = start;
            while (nameEnd < to && url[nameEnd] != '=' && !isSeparator(url[nameEnd])) {
                nameEnd++;
            }
            if (nameEnd < to && url[nameEnd] == '?') {
                start = nameEnd + 1;
                continue;
            }
            int end = Ascii.find(url, nameEnd, to, '&', '#');
            if (nameEnd < to) {
                parameters.add(url, start, withValues ? end : nameEnd);
            }
            start = end + 1;
        }
    }

    /** Where the name first follows a separator, with an equals sign after it if one is needed, or -1. */
    private static int find(byte[] url, int from, int to, BytesColumn names, int name, boolean needsEquals) {
        int length = length(names, name);
        int whole = needsEquals ? length + 1 : length;
        byte first = length == 0 ? (byte) '=' : names.data()[names.start(name)];
        for (int at = Ascii.find(url, from, to, '?', '#') + 1; at <= to - whole; at++) {
            if (url[at] == first
                    && (!needsEquals || url[at + length] == '=')
                    && Arrays.equals(url, at, at + length, names.data(), names.start(name), names.end(name))) {
                if (isSeparator(url[at - 1])) {
                    return at;
                }
                at += whole - 1;
            }
        }
        return -1;
    }

    private static int length(BytesColumn names, int name) {
        return names.end(name) - names.start(name);
    }

    private static boolean isSeparator(byte character) {
        return character == '&' || character == '?' || character == '#';
    }
}
