package shop;

public interface Shipping {
    int cents(int zone);
}
