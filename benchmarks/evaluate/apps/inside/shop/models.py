# pyright: reportMissingImports=false
from django.db import models

_CITIES = ["北京", "上海", "广州", "成都", "杭州", "西安"]


class Product(models.Model):
    sku = models.CharField("SKU", max_length=10, unique=True)
    name = models.CharField(max_length=100)
    price = models.PositiveIntegerField()
    stock = models.PositiveIntegerField()

    def __str__(self) -> str:
        return self.name


class Supplier(models.Model):
    code = models.CharField(max_length=10, unique=True)
    name = models.CharField(max_length=100)
    city = models.CharField(max_length=10, choices=[(city, city) for city in _CITIES])
    phone = models.CharField(max_length=20, blank=True)
    since = models.DateField()
    credit_limit = models.PositiveIntegerField()
    preferred = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name
