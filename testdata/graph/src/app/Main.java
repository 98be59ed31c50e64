package app;

import lib.shapes.Shape;
import lib.shapes.Square;
import lib.text.Format;

@Marked
public class Main {
    public static void main(String[] args) throws Exception {
        Shape shape = new Square();
        Thread thread = new Thread(new Task());
        thread.start();
        thread.join();
        java.util.function.Supplier<String> later = () -> Format.of(shape.area());
        System.out.println(later.get() + Square.sides() + new Square().title());
        java.util.ServiceLoader.load(Runnable.class).forEach(Runnable::run);
    }
}

@interface Marked {}

class Task implements Runnable {
    public void run() {}

    void spare() {}
}

/** Only reflection could load this. */
class Named {
    void start(java.util.List<lib.shapes.Circle> circles) throws Exception {
        Runtime.getRuntime().exec(new String[] {"true"});
    }
}
