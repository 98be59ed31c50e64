package lib.shapes;

/** It is no shape and is not public, and still a square has these methods from it. */
abstract class Base {
    public final int area() {
        return 4;
    }

    public static int sides() {
        return 4;
    }

    abstract Object name();

    public final String title() {
        return name().toString();
    }
}
