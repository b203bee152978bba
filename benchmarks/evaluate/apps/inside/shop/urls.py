# pyright: reportMissingImports=false
from django.contrib import admin
from django.urls import path

from .models import Product, Supplier

admin.site.register(
    Product,
    list_display=["sku", "name", "price", "stock"],
    search_fields=["sku", "name"],
    ordering=["sku"],
)
admin.site.register(Supplier, list_display=["code", "name"], ordering=["code"])
urlpatterns = [path("admin/", admin.site.urls)]
