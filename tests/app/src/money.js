export const formatMoney = new Intl.NumberFormat("en", { style: "currency", currency: "EUR" }).format;

export const sumOf = (orders) => orders.reduce((sum, order) => sum + order.total, 0);
