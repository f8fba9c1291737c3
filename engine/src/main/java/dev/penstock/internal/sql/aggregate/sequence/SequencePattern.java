package dev.penstock.internal.sql.aggregate.sequence;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.LIMIT_EXCEEDED;
import static dev.penstock.spi.ErrorCode.SYNTAX_ERROR;

import com.google.common.collect.Lists;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.pcollections.ConsPStack;
import org.pcollections.PStack;

/** A pattern of sequenceMatch, such as {@code (?1).*(?t<=60)(?2)}, which matches events in the order of their times. */
public final class SequencePattern {
    private static final int MOST_MOVES = 10_000_000;
    private static final Pattern ELEMENT =
            Pattern.compile("\\(\\?([0-9]{1,9})\\)|\\(\\?t(<=|<|>=|>|==)([0-9]{1,18})\\)|\\.\\*|\\.");

    /** The conditions that held are bits, the first lowest. */
    public record Event(long time, long conditions) {}

    private enum StepKind {
        CONDITION,
        ANY,
        GAP,
        AT_MOST,
        AT_LEAST,
        EXACTLY
    }

    private record Step(StepKind demand, long number) {
        boolean needsNoEvent() {
            return demand == StepKind.GAP || demand == StepKind.AT_MOST || (demand == StepKind.AT_LEAST && number == 0);
        }
    }

    /** Time is measured from the base event. The times of the events that met a condition are listed latest first. */
    private record Position(int step, int event, int base, PStack<Long> times) {}

    private final List<Step> steps = new ArrayList<>(List.of(new Step(StepKind.GAP, 0)));

    public SequencePattern(String text, int conditions) {
        Matcher element = ELEMENT.matcher(text);
        for (int at = 0; at < text.length(); at = element.end()) {
            if (!element.region(at, text.length()).lookingAt()) {
                throw new PenstockException(
                        SYNTAX_ERROR,
                        "Expected (?N), (?t<N), . or .* at character %d of the pattern %s"
                                .formatted(at + 1, SqlQuoting.string(text)));
            }
            steps.add(step(element, conditions));
        }
    }

    private static Step step(Matcher element, int conditions) {
        if (element.group(1) != null) {
            int condition = Integer.parseInt(element.group(1));
            if (condition < 1 || condition > conditions) {
                throw new PenstockException(
                        BAD_ARGUMENTS, "The pattern names condition " + condition + ", but there are " + conditions);
            }
            return new Step(StepKind.CONDITION, condition - 1);
        }
        if (element.group(2) == null) {
            return new Step(element.group().equals(".") ? StepKind.ANY : StepKind.GAP, 0);
        }
        long time = Long.parseLong(element.group(3));
        return switch (element.group(2)) {
            case "<=" -> new Step(StepKind.AT_MOST, time);
            case "<" -> new Step(StepKind.AT_MOST, time - 1);
            case ">=" -> new Step(StepKind.AT_LEAST, time);
            case ">" -> new Step(StepKind.AT_LEAST, time + 1);
            default -> new Step(StepKind.EXACTLY, time);
        };
    }

    public boolean matches(List<Event> events) {
        return match(events, 0, times -> {}).isPresent();
    }

    /** The times of the events that met conditions, in the first of the attempts that met the most. */
    public List<Long> furthestTimes(List<Event> events) {
        List<Long> furthest = new ArrayList<>();
        match(events, 0, times -> {
            if (times.size() > furthest.size()) {
                furthest.clear();
                furthest.addAll(times);
            }
        });
        return Lists.reverse(furthest);
    }

    /** Counts matches that do not overlap. */
    public long count(List<Event> events) {
        long count = 0;
        for (int next = 0; next < events.size(); count++) {
            OptionalInt end = match(events, next, times -> {});
            if (end.isEmpty()) {
                break;
            }
            next = Math.max(next + 1, end.getAsInt());
        }
        return count;
    }

    /** The index of the event after the first match. */
    private OptionalInt match(List<Event> events, int first, Consumer<List<Long>> progress) {
        Deque<Position> choices = new ArrayDeque<>();
        Position at = new Position(0, first, first, ConsPStack.empty());
        for (int moves = 0; at.step() < steps.size() && at.event() < events.size(); moves++) {
            if (moves == MOST_MOVES) {
                throw new DataException(
                        LIMIT_EXCEEDED,
                        "A sequence takes more than " + MOST_MOVES + " moves to match. Filter its events");
            }
            Position next = advance(at, events, choices);
            while (next == null && !choices.isEmpty()) {
                next = skipping(choices.pop(), events);
            }
            if (next == null) {
                return OptionalInt.empty();
            }
            at = next;
            progress.accept(at.times());
        }
        return steps.stream().skip(at.step()).allMatch(Step::needsNoEvent)
                ? OptionalInt.of(at.event())
                : OptionalInt.empty();
    }

    /** Null at a dead end. A step that could also skip the event is noted among the choices. */
    private @Nullable Position advance(Position at, List<Event> events, Deque<Position> choices) {
        Step step = steps.get(at.step());
        Event event = events.get(at.event());
        long elapsed = event.time() - events.get(at.base()).time();
        boolean holds = switch (step.demand()) {
            case CONDITION -> (event.conditions() >> step.number() & 1) == 1;
            case ANY, GAP -> true;
            case AT_MOST -> elapsed <= step.number();
            case AT_LEAST -> elapsed >= step.number();
            case EXACTLY -> elapsed == step.number();
        };
        if (!holds) {
            return step.demand() == StepKind.AT_LEAST || step.demand() == StepKind.EXACTLY
                    ? skipping(at, events)
                    : null;
        }
        if (step.demand() == StepKind.CONDITION || step.demand() == StepKind.ANY) {
            return new Position(
                    at.step() + 1,
                    at.event() + 1,
                    at.event(),
                    step.demand() == StepKind.ANY ? at.times() : at.times().plus(event.time()));
        }
        choices.push(at);
        return new Position(at.step() + 1, at.event(), at.event(), at.times());
    }

    private static @Nullable Position skipping(Position at, List<Event> events) {
        return at.event() + 1 < events.size() ? new Position(at.step(), at.event() + 1, at.base(), at.times()) : null;
    }
}
