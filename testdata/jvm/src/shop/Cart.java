package shop;

import java.util.ArrayList;
import java.util.List;

/** Has a lambda, both switches, a handler, a long constant, a record and annotations. */
public class Cart {
    static final long MAX_CENTS = 1L << 40;

    record Line(String name, int cents) {}

    private final List<Line> lines = new ArrayList<>();

    @Deprecated(since = "2")
    public void add(String name, String cents) {
        try {
            lines.add(new Line(name, Integer.parseInt(cents)));
        } catch (NumberFormatException e) {
            lines.add(new Line(name + " (free)", 0));
        }
    }

    public long total(Shipping shipping) {
        long sum = lines.stream().mapToLong(line -> line.cents()).sum();
        int discount = switch (lines.size()) {
            case 0, 1 -> 0;
            case 2 -> 5;
            case 3 -> 10;
            default -> 15;
        };
        return Math.min(MAX_CENTS, sum * (100 - discount) / 100 + shipping.cents(zone("home")));
    }

    static int zone(String address) {
        return switch (address) {
            case "home" -> 0;
            case "abroad" -> 2;
            default -> 1;
        };
    }
}
